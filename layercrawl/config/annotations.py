"""What the researcher says about accounts and actors: seed tables' columns, hand-coded lists, annotations.csv."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from typing import Any

from layercrawl.config.account_tables import AccountTable, Row
from layercrawl.config.columns import INCLUDE
from layercrawl.config.models import Filter
from layercrawl.config.seeds import AccountLists, Seed
from layercrawl.errors import ConfigError
from layercrawl.parsing.rows import Props

FILES = ("annotations.csv", "annotations.xlsx")
PREFIX = "coded_"  # for a column whose name a fetched property has

Tier = dict[str, list[Props]]  # by key, what each row says


@dataclass(frozen=True)
class Annotations:
    """Laid over the graph rather than replayed into it, so that an edit shows at the next command."""

    tiers: list[Tier] = field(default_factory=list)  # later ones win
    actors: list[Tier] = field(default_factory=list)
    by_hand: Set[str] = frozenset()  # the accounts that annotations.csv names

    def keys(self) -> set[str]:
        return {key for tier in self.tiers for key in tier}

    def has_picks(self) -> bool:
        return any(row.get(INCLUDE) for tier in self.tiers for rows in tier.values() for row in rows)

    def of_account(self, names: Iterable[str]) -> Props:
        return _combined(self.tiers, sorted(names))

    def of_actors(self) -> dict[str, Props]:
        return {key: _combined(self.actors, [key]) for tier in self.actors for key in tier}


def _combined(tiers: list[Tier], names: list[str]) -> Props:
    props: Props = {}
    for tier in tiers:
        said = defaultdict[str, list[Any]](list)
        for row in (row for name in names for row in tier.get(name, ())):
            for column, value in row.items():
                said[column] += [] if value in said[column] else [value]
        for column, values in said.items():  # two people may share an account, and not a party
            is_one = len(values) == 1 or column == INCLUDE
            props[column] = min(values, key=bool) if is_one else " | ".join(sorted(map(str, values)))
    return {column: value for column, value in props.items() if value is not None}


def gather(
    lists: AccountLists,
    seeds: Sequence[Seed],
    codings: Sequence[Mapping[str, Props]],
    filters: Mapping[str, Filter],
    taken: Set[str],
) -> Annotations:
    """`taken` are the properties that fetching sets."""

    def add(tier: Tier, key: str | None, columns: Mapping[str, Any]) -> None:
        for name in columns.keys() & taken:
            lists.warn(f'Your column "{name}" is stored as {PREFIX}{name}, since layercrawl sets {name} itself.')
        if key and columns:
            tier.setdefault(key, []).append({PREFIX * (name in taken) + name: value for name, value in columns.items()})

    of_seeds, inherited, own, listed, seed_actors, own_actors = (Tier() for _ in range(6))
    for seed in seeds:
        add(of_seeds, seed.key, seed.columns | ({"actor_id": seed.actor_id} if seed.actor_id else {}))
        add(seed_actors, seed.actor_key, seed.columns)
    coded = [Tier() for _ in codings]
    for tier, coding in zip(coded, codings, strict=True):
        for key, columns in coding.items():
            add(tier, key, columns)
    for name, row in _annotation_rows(lists):
        for account in row.accounts:
            add(own, account.key, row.columns)
        controlled = [] if row.accounts else _seeds_of_actor(name, row, seeds, lists)
        for seed in controlled:
            add(inherited, seed.key, row.columns)
            add(own_actors, seed.actor_key, row.columns)
    for layer, rules in filters.items():
        for setting, mark, entries in (("allow", "_allowed", rules.allow), ("deny", "_denied", rules.deny)):
            for entry in lists.read(entries or [], layer, ("layers", layer, "filter", setting)):
                add(listed, entry.key, {mark: True})
    tiers = [tier for tier in (of_seeds, *coded, inherited, own, listed) if tier]
    return Annotations(tiers, [tier for tier in (seed_actors, own_actors) if tier], frozenset(own))


def _annotation_rows(lists: AccountLists) -> list[tuple[str, Row]]:
    paths = [path for name in FILES if (path := lists.source.path.with_name(name)).is_file()]
    if len(paths) > 1:
        raise ConfigError(f"{paths[0].parent} has both {' and '.join(FILES)}. Keep one.")
    tables = (
        AccountTable(path, None, lists.config, lists.naming, lists.warn, may_lack_accounts=True) for path in paths
    )
    return [(table.path.name, row) for table in tables for row in table.rows()]


def _seeds_of_actor(file: str, row: Row, seeds: Sequence[Seed], lists: AccountLists) -> list[Seed]:
    if not (row.actor or row.actor_id):
        raise ConfigError(f"{file}:{row.line}: this row names neither an account nor an actor.")
    found = [
        seed
        for seed in seeds
        if row.actor_id in (None, seed.actor_id)
        and (row.actor or seed.actor or "").casefold() == (seed.actor or "").casefold()
    ]
    who = row.actor or row.actor_id
    if len({seed.actor_key for seed in found}) > 1:
        raise ConfigError(f'{file}:{row.line}: several actors are "{who}". Give both a "name" and an "id".')
    if not found:
        lists.warn(f'{file}:{row.line}: the seeds have no actor "{who}". For an account, name the column "key".')
    return found
