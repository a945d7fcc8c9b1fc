"""The research queries in `cypher/explore`, and their parameters."""

import json
import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from layercrawl.errors import ConfigError, suggestion
from layercrawl.statements import FOLDER, statement

if TYPE_CHECKING:
    from layercrawl.workspace import Workspace

# A parameter means the same in every query, so that Neo4j Browser needs each set only once.
DEFAULTS: dict[str, Any] = {"layer": None, "kind": None, "limit": 20}
EXAMPLES = {"account": "telegram:durov", "message": "telegram:durov/528", "actor": "Anna Berg", "text": "election"}


@dataclass(frozen=True)
class SavedQuery:
    name: str
    text: str

    @property
    def title(self) -> str:
        return self.text.partition("\n")[0].removeprefix("// ")

    @property
    def parameters(self) -> list[str]:
        return [name for name in (*EXAMPLES, *DEFAULTS) if re.search(rf"\${name}\b", self.text)]


def saved_queries() -> dict[str, SavedQuery]:
    names = sorted(path.stem for path in (FOLDER / "explore").glob("*.cypher"))
    return {name: SavedQuery(name, statement(f"explore/{name}")) for name in names}


def saved_query(name: str) -> SavedQuery:
    known, spelt = saved_queries(), name.replace("-", "_").removesuffix(".cypher")
    if spelt not in known:
        raise ConfigError(f'There is no saved query "{name}". {suggestion(spelt, known)}')
    return known[spelt]


def browser_command(names: list[str]) -> str:
    """Sets these parameters in Neo4j Browser."""
    return f":param {{{', '.join(f'{name}: {json.dumps((DEFAULTS | EXAMPLES)[name])}' for name in names)}}}"


def values_for(query: SavedQuery, given: dict[str, Any], space: "Workspace") -> dict[str, Any]:
    """Checked, since a misspelt name would give an empty answer that looks like a finding."""
    if unknown := sorted(given.keys() - set(query.parameters)):
        takes = ", ".join(query.parameters) or "none"
        raise ConfigError(f'{query.name} has no parameter "{unknown[0]}". It takes: {takes}.')
    values = {name: DEFAULTS.get(name) if given.get(name) is None else given[name] for name in query.parameters}
    for name, value in values.items():
        if value is None and name in EXAMPLES:
            raise ConfigError(f'{query.name} needs the parameter {name}, as in --param "{name}={EXAMPLES[name]}".')
    if not re.fullmatch(r"[0-9]{1,18}", limit := str(values.get("limit", 0))):
        raise ConfigError(f'limit: "{limit}" is not a whole number.')
    readers: dict[str, Any] = {"limit": int, "text": str}
    return {
        name: None if value is None else (readers.get(name) or getattr(space.lookup, name))(str(value))
        for name, value in values.items()
    }
