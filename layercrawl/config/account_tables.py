"""Reads a researcher's table of accounts or of people: seeds, annotations, deny and allow lists."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

from layercrawl import tables
from layercrawl.config.accounts import Named, actor_name, read_account
from layercrawl.config.columns import property_name, typed_columns
from layercrawl.config.models import Config
from layercrawl.errors import ConfigError
from layercrawl.links.recognising import OTHER_NAMES, PLATFORMS
from layercrawl.naming import LAYER_NAME, Naming, layer_of, misspelt_layer

_HOLDERS = ("handle", "username", "user_name", "account", "channel", "seed", "url", "link")
ACCOUNT_COLUMNS = ("key", *_HOLDERS, *(f"{name}s" for name in _HOLDERS), "id", "ids")
ACTOR_COLUMNS = ("actor", "name", "full_name", "person")
_ID_COLUMNS = ("actor_id", "person_id", "id")
_LAYER_COLUMNS = ("layer", "platform")
_PLATFORM_COLUMN = re.compile(rf"(?:url_|link_)?(.+?)(?:_(?:{'|'.join(_HOLDERS)}|id)s?)?(?:_?[0-9])?")
_NOTHING = ("-", "\u2013", "\u2014", "n/a", "N/A", "NA")  # the last is how R writes a blank


class Row(NamedTuple):
    line: int
    accounts: list[Named]
    actor: str | None
    actor_id: str | None
    columns: dict[str, Any]


@dataclass(frozen=True)
class _Roles:
    """What each column is for, by its place."""

    by_layer: dict[int, str]  # in a table with a column for each platform
    holders: list[int]  # in any other: the first that is filled holds the account
    layer: int | None
    actor: int | None
    actor_id: int | None
    others: dict[int, str]
    has_keys: bool = False


@dataclass(frozen=True)
class AccountTable:
    path: Path
    layer: str | None  # None if the table itself has to say
    config: Config
    naming: Naming
    warn: Callable[[str], None]
    may_lack_accounts: bool = False  # whether a row may be about an actor alone

    def rows(self) -> list[Row]:
        layout = self._layout()
        lines = list(tables.read_rows(self.path, layout))
        if layout.header_line and len(layout.columns) > 1:
            lines = [(line, cells) for line, cells in lines if not tables.repeats_header(cells, layout)]
        roles = self._roles(layout, [cells for _, cells in lines])
        named = [(line, {name: cells[at] for at, name in roles.others.items() if cells[at]}) for line, cells in lines]
        rows, names = [], dict[str, str | None]()
        for (line, cells), columns in zip(
            lines, typed_columns(named, self.path, layout.separator, self.warn), strict=True
        ):
            actor = None if roles.actor is None else actor_name(cells[roles.actor])
            actor_id = None if roles.actor_id is None else tables.whole_id(cells[roles.actor_id], self.path, line)
            if actor_id:
                actor = self._one_name(names.setdefault(actor_id, actor), actor, actor_id, line)
            rows.append(Row(line, list(self._accounts(line, cells, roles)), actor, actor_id or None, columns))
        if roles.by_layer:  # there a row is a person, so the same name twice may well be two
            self._report_namesakes(rows)
        return rows

    def _report_namesakes(self, rows: list[Row]) -> None:
        first: dict[str, int] = {}
        for row in rows:
            if (
                row.actor
                and not row.actor_id
                and (line := first.setdefault(row.actor.casefold(), row.line)) != row.line
            ):
                self.warn(
                    f'{self.path}:{row.line}: "{row.actor}" is taken for the actor of line {line}. If not, add an "id".'
                )

    def _one_name(self, first: str | None, given: str | None, actor_id: str, line: int) -> str | None:
        if given and (first or "").casefold() != given.casefold():
            raise ConfigError(
                f'{self.path}:{line}: the id {actor_id} is "{given}" here and "{first or ""}" above. Mend one.'
            )
        return first

    def _accounts(self, line: int, cells: list[str], roles: _Roles) -> Iterator[Named]:
        for layer, cell in self._cells(line, cells, roles):
            is_split = bool(roles.by_layer) or layer is None or self.naming.platform(layer)
            for text in _several(cell) if is_split else [cell]:
                try:
                    named = read_account(tables.whole_id(text, self.path, line), layer, self.config, self.naming)
                    if roles.by_layer and " " in named.key and self.naming.platform(layer_of(named.key)):
                        raise ValueError("holds a space, as no account's name does. Put commas between several.")
                    yield named
                except ValueError as error:
                    raise ConfigError(f'{self.path}:{line}: "{text[:200]}" {error}') from None

    def _cells(self, line: int, cells: list[str], roles: _Roles) -> Iterator[tuple[str | None, str]]:
        for at, layer in roles.by_layer.items():
            if cells[at] == "NA":
                self.warn(f"{self.path}: NA is read as a blank. For an account of that name, write @NA or its URL.")
            if cells[at] and cells[at] not in _NOTHING:
                yield layer, cells[at]
        text = next((cells[at] for at in roles.holders if cells[at]), "")
        if roles.by_layer or (self.may_lack_accounts and not text):
            return
        named = "" if roles.layer is None else cells[roles.layer]
        prefix, colon, rest = text.partition(":")
        if not named and colon and (self._layer_called(prefix) or (roles.has_keys and not rest.startswith("//"))):
            named, text = prefix, rest
        yield (self._layer_called(named) or self._undefined_layer(named, line) if named else self.layer), text

    def _undefined_layer(self, name: str, line: int) -> str:
        if not re.fullmatch(LAYER_NAME, name):
            raise ConfigError(f'{self.path}:{line}: "{name}" cannot name a layer.')
        if problem := misspelt_layer(name, list(self.config.layers)):
            raise ConfigError(f"{self.path}:{line}: {problem}")
        return name

    @cached_property
    def _layers(self) -> dict[str, str]:
        known = OTHER_NAMES | {name: name for name in PLATFORMS}
        known |= {tables.column_name(name): name for name in (*self.config.layers, self.layer) if name}
        return {word: self.naming.layer_for(name) for word, name in known.items()}

    def _layer_called(self, word: str) -> str | None:
        return self._layers.get(word) or self._layers.get(tables.column_name(word))

    def _layer_of_column(self, name: str) -> str | None:
        return self._layer_called(name) or self._layer_called(_stem(name))

    def _roles(self, layout: tables.Layout, rows: list[list[str]]) -> _Roles:
        columns = layout.columns

        def first(names: tuple[str, ...]) -> int | None:
            return next((columns.index(name) for name in names if name in columns), None)

        platforms = {at: layer for at, name in enumerate(columns) if (layer := self._layer_of_column(name))}
        # A numeric id beside a handle is the same account again.
        by_name = {layer for at, layer in platforms.items() if not columns[at].endswith("_id")}
        platforms = {at: layer for at, layer in platforms.items() if layer not in by_name or columns[at][-3:] != "_id"}
        holders = [columns.index(name) for name in ACCOUNT_COLUMNS if name in columns]
        is_by_key = "key" in columns and not self.layer
        by_layer = {at: layer for at, layer in platforms.items() if self.layer in (None, layer) and not is_by_key}
        if by_layer or platforms or self.may_lack_accounts or len(holders) > 1:
            holders = [] if by_layer else [at for at in holders if columns[at] != "id"]
        if len(columns) == 1 and not by_layer and not self.may_lack_accounts:
            return _Roles({}, [0], None, None, None, {})
        if not (by_layer or holders or self.may_lack_accounts):
            raise self._no_accounts()
        for name in columns if by_layer and not self.layer else ():
            if not self._layer_of_column(name) and (problem := misspelt_layer(_stem(name), list(self.config.layers))):
                raise ConfigError(f"{self.path}:{layout.header_line}: {problem} If not, give the column another name.")
        actor, actor_id = first(ACTOR_COLUMNS), first(_ID_COLUMNS)
        is_accounts_own = holders and actor is None and actor_id == first(("id",)) and not self.may_lack_accounts
        if actor_id in holders or is_accounts_own:
            actor_id = None
        if actor_id is None and actor is not None and by_layer:
            others_ids = (
                at for at, name in enumerate(columns) if name.endswith("_id") and not self._layer_of_column(name)
            )
            actor_id = next((at for at in others_ids if _tells_people_apart(rows, at, actor)), None)
        layer_at = None if by_layer else first(_LAYER_COLUMNS)
        used = {*by_layer, *holders, layer_at, actor, actor_id}
        seeded = self.config.seeds if isinstance(self.config.seeds, dict) else ()
        used |= {at for at, name in platforms.items() if name in seeded}
        others = {at: property_name(name) or f"column_{at + 1}" for at, name in enumerate(columns) if at not in used}
        return _Roles(by_layer, holders, layer_at, actor, actor_id, others, is_by_key)

    def _layout(self) -> tables.Layout:
        words = {*ACCOUNT_COLUMNS, *((*ACTOR_COLUMNS, *_ID_COLUMNS) if self.may_lack_accounts else ())}

        def fit(columns: list[str]) -> int:
            holders = [name for name in columns if name in words or self._layer_of_column(name)]
            known = {*holders, *(name for name in columns if name in (*ACTOR_COLUMNS, *_LAYER_COLUMNS))}
            return len(known) if holders and sum(map(bool, columns)) > 1 else 0

        return tables.header_of(self.path, fit) or self._plain_list(words | {"name"})

    def _plain_list(self, words: set[str]) -> tables.Layout:
        """There a line that reads `link` is an account like the others, unless only a title stands above it."""
        lines = ["" if line.startswith(("#", "sep=")) else line for line in tables.head(self.path)]
        filled = [line.strip() for line in lines if line.strip(' \t,;"')]
        layers = {tables.column_name(line) for line in filled[:3] if self._layer_called(line)}
        for names in (words, set() if self.path.suffix.lower() == ".txt" else layers):
            if layout := tables.find_header(lines, partial(_is_just, names=names)):
                above = [line.strip(' \t,;"') for line in lines[: layout.header_line - 1]]
                is_set_off = len(above) == 2 and not above[-1] and re.fullmatch(r"[A-Z]\w*", above[0])
                if is_set_off or all(" " in line or self._layer_called(line) for line in above if line):
                    return layout
        marked = [line.startswith("@") or "/" in line for line in filled]
        has_unknown_header = (
            len(marked) > 2 and all(marked[1:]) and not marked[0] and self.path.suffix.lower() != ".txt"
        )
        if has_unknown_header or any(re.search("[\t,;]", line.strip("\t,;")) for line in filled):
            raise self._no_accounts()
        separator = next((each for each in ";\t" if any(line.rstrip(" ").endswith(each) for line in lines)), ",")
        return tables.Layout(separator, ["handle"], 0)

    def _no_accounts(self) -> ConfigError:
        return ConfigError(
            f'{self.path}: no header says which column holds the accounts. Name it "{self.layer or "telegram"}", '
            '"handle" or "url"; a column "name" gives each account\'s actor.'
        )


def _tells_people_apart(rows: list[list[str]], column: int, name: int) -> bool:
    """As `member_id` does, and `party_id` does not."""
    return len({row[column] for row in rows}) == len({(row[column], row[name]) for row in rows})


def _is_just(columns: list[str], names: set[str]) -> bool:
    return bool(columns) and columns[0] in names and not any(columns[1:])


def _stem(column: str) -> str:
    return match[1] if (match := _PLATFORM_COLUMN.fullmatch(column)) else column


def _several(cell: str) -> list[str]:
    """A space parts only what is plainly an account, or "DW News" would become two."""
    pieces = [piece.strip() for piece in re.split(r"[,;|\n]|\s/\s", cell) if piece.strip()]
    return [
        word
        for piece in pieces
        for word in (piece.split() if all(re.match(r"@|\S+\.\S+/", each) for each in piece.split()) else [piece])
    ] or [cell]
