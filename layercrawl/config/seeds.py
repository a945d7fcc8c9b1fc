"""Reads seeds, and other lists of accounts, from the config or from the files that it names."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from layercrawl import tables
from layercrawl.config.account_tables import ACCOUNT_COLUMNS, ACTOR_COLUMNS, AccountTable
from layercrawl.config.accounts import actor_key, actor_name, read_account
from layercrawl.config.models import Config
from layercrawl.config.source import Place, Source
from layercrawl.connectors.tables.donations import donors
from layercrawl.errors import ConfigError
from layercrawl.naming import LAYER_NAME, Naming, layer_of, misspelt_layer
from layercrawl.reporting import counted

_FILE_NAME = re.compile(r"(?!\w+://).*\.(csv|tsv|txt|gz|xls|xls[xm](#.+)?|ods|json)", re.IGNORECASE)


class Seed(NamedTuple):
    key: str
    actor: str | None = None
    is_message: bool = False  # a message whose URL hides its author, and which stands for that author
    actor_id: str | None = None
    columns: dict[str, Any] = {}

    @property
    def actor_key(self) -> str | None:
        return actor_key(self.actor, self.actor_id) if self.actor or self.actor_id else None


def read_seeds(config: Config, source: Source, naming: Naming, warn: Callable[[str], None]) -> list[Seed]:
    reader, seeds = AccountLists(config, source, naming, warn), list[Seed]()
    if not isinstance(config.seeds, dict):
        if not all(_FILE_NAME.fullmatch(str(each)) for each in _as_list(config.seeds)):
            raise source.error(
                ("seeds",), "list seeds by layer, as in `telegram: [tagesschau]`, or name a table's file."
            )
        seeds += [seed for file in _as_list(config.seeds) for seed in reader.read(file, None, ("seeds",))]
    for name, listed in config.seeds.items() if isinstance(config.seeds, dict) else ():
        if not re.fullmatch(LAYER_NAME, name):
            raise source.error(("seeds", name), f'"{name}" cannot name a layer. Use letters, digits, "_" and "-".')
        if problem := misspelt_layer(name, list(config.layers)):
            raise source.error(("seeds", name), problem)
        layer, place = naming.layer_for(name), ("seeds", name)
        for at, item in enumerate(_as_list(listed)):
            its_place = (*place, at) if isinstance(listed, list) else place
            if not (queries := _queries_in(item, config, layer)):
                seeds += reader.read(item, layer, its_place)
            elif not (layer in config.layers and config.layers[layer].connector_type.can_search):
                raise source.error(its_place, f'"{queries[0]}" is a search, and this layer\'s connector cannot search.')
    for layer in dict.fromkeys(layer_of(seed.key) for seed in seeds):
        if layer not in config.layers:
            warn(
                source.describe(
                    ("seeds", layer), "no such layer is defined, so these seeds are stored but not fetched."
                )
            )
    return list({repr(seed): seed for seed in _with_known_ids(seeds)}.values())


def written_seeds(config: Config, naming: Naming, layer: str) -> tuple[list[str], list[str]]:
    """The layer's queries, and its other seeds as the config has them."""
    by_layer = config.seeds.items() if isinstance(config.seeds, dict) else ()
    items = [item for name, listed in by_layer if naming.layer_for(name) == layer for item in _as_list(listed)]
    queries = [query for item in items for query in _queries_in(item, config, layer)]
    named = (
        each
        for item in items
        for value in (item.values() if isinstance(item, dict) else [item])
        for each in _as_list(value)
    )
    return list(dict.fromkeys(queries)), [each for each in named if isinstance(each, str)]


def _queries_in(item: Any, config: Config, layer: str) -> list[str]:
    if isinstance(item, dict) and item.keys() <= {"search", "hashtag"}:
        hashtags = [f"#{str(each).removeprefix('#')}" for each in _as_list(item.get("hashtag"))]
        return [*map(str, _as_list(item.get("search"))), *hashtags]
    can_search = layer in config.layers and config.layers[layer].connector_type.can_search
    return [item] if can_search and isinstance(item, str) and item.startswith("#") else []


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _with_known_ids(seeds: list[Seed]) -> Iterator[Seed]:
    """A name without an id is the table's actor of that name, if there is just one."""
    ids = defaultdict(set)
    for seed in seeds:
        if seed.actor and seed.actor_id:
            ids[seed.actor.casefold()].add(seed.actor_id)
    for seed in seeds:
        known = ids[seed.actor.casefold()] if seed.actor and not seed.actor_id else ()
        yield seed._replace(actor_id=min(known)) if len(known) == 1 else seed


@dataclass(frozen=True)
class AccountLists:
    config: Config
    source: Source
    naming: Naming
    warn: Callable[[str], None]

    def read(self, item: Any, layer: str | None, place: Place, actor: str | None = None) -> Iterator[Seed]:
        if isinstance(item, list):
            for index, each in enumerate(item):
                yield from self.read(each, layer, (*place, index), actor)
        elif isinstance(item, dict):
            if actor is not None or set(item) & {*ACCOUNT_COLUMNS, *ACTOR_COLUMNS, "file", "path"}:
                raise self.source.error(place, "write a seed as an account, or as `'Name of the actor': account`.")
            for name, accounts in item.items():
                yield from self.read(accounts or "", layer, (*place, name), name)
        elif item and actor is None and layer and item.endswith("/") and (self.source.path.parent / item).is_dir():
            yield from (Seed(self.naming.account(layer, file.stem)) for file in donors(self.source.path.parent / item))
        elif item and actor is None and _FILE_NAME.fullmatch(item):
            yield from self._from_file(item, layer, place)
        elif item is not None or isinstance(place[-1], int):
            try:
                key, is_message = read_account(item or "", layer, self.config, self.naming)
            except ValueError as error:
                raise self.source.error(place, f'"{(item or "")[:200]}" {error}') from None
            yield Seed(key, actor_name(actor), is_message)

    def _from_file(self, name: str, layer: str | None, place: Place) -> Iterator[Seed]:
        path = self.source.path.parent / name.replace("\\", "/")
        try:
            tables.existing_file(path)
        except ConfigError as error:
            raise self.source.error(place, str(error)) from None
        if path.suffix.lower() == ".json":
            raise ConfigError(f'{path}: a list of accounts is plain text or a table. Save this one as "CSV UTF-8".')
        rows = AccountTable(path, layer, self.config, self.naming, self.warn).rows()
        if not any(row.accounts for row in rows) and place[0] == "seeds":
            raise self.source.error(place, f"{name} holds no seeds.")
        if empty := [str(row.line) for row in rows if not row.accounts]:
            lines = f"{', '.join(empty[:10])}{', ...' * (len(empty) > 10)}"
            self.warn(f"{name}: no account{f' on {layer}' if layer else ''} in {counted(len(empty), 'row')}: {lines}.")
        for row in rows:
            yield from (Seed(key, row.actor, is_message, row.actor_id, row.columns) for key, is_message in row.accounts)
