"""Filter rules that depend on an account's place in the network. They run over a whole layer."""

from collections.abc import Collection, Iterator, Mapping

from layercrawl.graph.database import Transaction
from layercrawl.graph.filters import Criteria, judge, verdicts
from layercrawl.parsing.rows import Label
from layercrawl.statements import statement

KEYS_PER_STEP = 5000


def next_keys(tx: Transaction, label: Label, layer: str, after: str | None) -> list[str]:
    text = statement("read/keys", Label=label)
    return list(tx.value(text, layer=layer, after=after or f"{layer}:", limit=KEYS_PER_STEP))


def judge_topology(tx: Transaction, filters: Mapping[str, Criteria], also: Collection[str] = ()) -> None:
    """`also` names layers whose topological rules may just have been taken away."""
    for layer, criteria in filters.items():
        if criteria.has("topology") or layer in also:
            limit = criteria.rules.max_distance
            near = None if limit is None else _near_the_seeds(tx, limit)
            for keys in _all_keys(tx, layer):
                rows = [[key, near is not None and key not in near] for key in keys]
                if changes := verdicts(tx, layer, criteria, "topology", "Account", rows):
                    changed = tx.value(statement("filters/mark_topology"), changes=changes)
                    judge(tx, filters, "accounts", "Account", changed, even_without_rules=True)


def _all_keys(tx: Transaction, layer: str) -> Iterator[list[str]]:
    keys: list[str] = []
    while keys := next_keys(tx, "Account", layer, keys[-1] if keys else None):
        yield keys


def _near_the_seeds(tx: Transaction, limit: int) -> set[str]:
    reached = frontier = set(tx.value(statement("filters/seeds")))
    for _ in range(limit):
        frontier = set(tx.value(statement("filters/neighbours"), keys=list(frontier))) - reached
        if not frontier:
            break
        reached = reached | frontier
    return reached
