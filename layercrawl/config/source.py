"""Reads YAML into plain text values, and remembers the line of each for error messages."""

import re
from pathlib import Path
from typing import Any

import yaml

from layercrawl.errors import ConfigError
from layercrawl.tables import open_text

Place = tuple[str | int, ...]
MOST_VALUES = 1_000_000  # a few lines of nested aliases can stand for billions
DEEPEST = 40


class Source:
    """Scalars stay text, so `no` is a language and `0123` a handle. Only a key's value can be null."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.variables: dict[str, str] = {}  # what each ${NAME} in a connector stood for
        self._lines: dict[Place, int] = {}
        self._values = 0
        self.texts: list[str] = []  # every key and value
        with open_text(path) as file:
            text = file.read()
        try:
            loader = yaml.SafeLoader(text)
            root = loader.get_single_node()
        except yaml.MarkedYAMLError as error:
            raise self._syntax_error(error, text) from None
        except yaml.reader.ReaderError as error:
            line = text.count("\n", 0, error.position) + 1
            raise ConfigError(f"{path.name}:{line}: remove the invisible control character in this line.") from None
        except (ValueError, OverflowError):  # PyYAML does not check the range of a \U escape
            raise ConfigError(
                f"{path.name}:{loader.line + 1}: not valid YAML: a number or an escape here is out of range. "
                "Put a path with backslashes in single quotes."
            ) from None
        except RecursionError:
            raise self.error((), "this is nested too deeply.") from None
        self.data: Any = self._read(root, ()) if root else {}

    def describe(self, place: Place, text: str) -> str:
        known = place
        while known and known not in self._lines:
            known = known[:-1]
        keys = ".".join(part for part in place if isinstance(part, str) and part != "[key]")
        return f"{self.path.name}:{self._lines.get(known, 1)}: {keys + ': ' if keys else ''}{text}"

    def error(self, place: Place, text: str) -> ConfigError:
        return ConfigError(self.describe(place, text))

    def rename(self, old: str, new: str) -> None:
        self.data[new] = self.data.pop(old)
        self._lines |= {(new, *place[1:]): line for place, line in self._lines.items() if place[:1] == (old,)}

    def _read(self, node: yaml.Node, place: Place) -> Any:
        self._values += 1
        if self._values > MOST_VALUES or len(place) > DEEPEST:
            raise self.error(place[:1], "this is too large or too deeply nested, once its aliases are filled in.")
        if isinstance(node, yaml.SequenceNode):
            self._lines |= {(*place, index): item.start_mark.line + 1 for index, item in enumerate(node.value)}
            return [self._read(item, (*place, index)) for index, item in enumerate(node.value)]
        if isinstance(node, yaml.MappingNode):
            return self._read_mapping(node, place)
        may_be_a_handle = node.value.lower() == "null" and any(isinstance(part, int) for part in place[-2:])
        if node.tag.endswith(":null") and not (may_be_a_handle and (place[0] == "seeds" or isinstance(place[-1], int))):
            return None
        return self._text(node, place)

    def _read_mapping(self, node: yaml.MappingNode, place: Place) -> dict[str, Any]:
        inherited: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for key_node, value_node in node.value:
            if not isinstance(key_node, yaml.ScalarNode):
                raise self.error(place, "a key must be plain text.")
            key = self._text(key_node, place)
            self._lines[(*place, key)] = key_node.start_mark.line + 1
            if key in own:
                raise self.error((*place, key), "this key appears twice. Join the two, or remove one.")
            value = self._read(value_node, (*place, key))
            if key != "<<":
                own[key] = value
                continue
            for base in value if isinstance(value, list) else [value]:
                if not isinstance(base, dict):
                    raise self.error((*place, key), "only settings with keys can be merged in.")
                inherited = base | inherited
        return inherited | own

    def _text(self, node: yaml.Node, place: Place) -> str:
        try:  # JSON writes an emoji as two escapes, which PyYAML leaves unjoined
            self.texts.append(str(node.value).encode("utf-16", "surrogatepass").decode("utf-16"))
        except UnicodeDecodeError:
            raise self.error(place, "a \\u escape here is half a character.") from None
        return self.texts[-1]

    def _syntax_error(self, error: yaml.MarkedYAMLError, text: str) -> ConfigError:
        problem, line = str(error.problem), error.problem_mark.line + 1 if error.problem_mark else 1
        written = "".join(re.split("[\n\x85\u2028\u2029]", text)[line - 1 : line])  # YAML's line breaks
        if "'@'" in problem:
            fix = "Put quotes around a name that starts with @, as in '@name'."
        elif "'\\t'" in problem:
            fix = "Use spaces in place of tabs."
        elif "escape" in problem:
            fix = "Put a path with backslashes in single quotes."
        elif "flow" in str(error.context) and re.search(r"\$\{|\w\.?\[\]", written):
            fix = "Between { } or [ ], put quotes around a value that holds ${NAME} or []."
        else:
            opened = f" since line {error.context_mark.line + 1}" if error.context_mark else ""
            fix = f"Check the indentation, quotes and brackets{opened}."
        return ConfigError(f"{self.path.name}:{line}: not valid YAML: {problem}. {fix}")
