"""The report's tables, as plain values."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from layercrawl.report.collection import Collection

TOP = 10
MOST_GROUPS = 14
MOST_REASONS = 30
MOST_NAMED = 200
OUTCOMES = ("read in full", "truncated", "missing", "private", "failed", "not tried", "rejected")

Row = dict[Any, Any]


@dataclass(frozen=True)
class Matrix:
    names: list[str]
    ties: list[list[int]]
    weights: list[list[float]]
    fetched: list[int]  # for each name, how many of its accounts were fetched
    accounts: list[int]


def outcomes(accounts: pd.DataFrame) -> "pd.Series[str]":
    """One of OUTCOMES for each account."""
    state = accounts["state"].replace({"fetched": "read in full", "discovered": "not tried", "selected": "not tried"})
    return state.mask(accounts["truncated"], "truncated").mask(accounts["rejected"].notna(), "rejected")


def coverage(accounts: pd.DataFrame) -> Row:
    counts = outcomes(accounts).value_counts()
    return {"accounts": len(accounts), "outcomes": {name: int(counts.get(name, 0)) for name in OUTCOMES}}


def matrix(collection: Collection, column: str, names: Sequence[str]) -> Matrix:
    sums = collection.at_ends(column).groupby(["source", "target"], observed=True)["weight"].agg(["size", "sum"])
    ties, weights = sums["size"].to_dict(), sums["sum"].to_dict()
    members = collection.kept.groupby(column)["is_fetched"]
    fetched, accounts = members.sum(), members.size()
    return Matrix(
        list(names),
        [[int(ties.get((source, target), 0)) for target in names] for source in names],
        [[float(weights.get((source, target), 0)) for target in names] for source in names],
        [int(fetched.get(name, 0)) for name in names],
        [int(accounts.get(name, 0)) for name in names],
    )


def flows_by_kind(collection: Collection) -> list[Row]:
    grouped = collection.at_ends("layer").groupby(["source", "target", "kind"], observed=True)["weight"]
    rows = grouped.agg(ties="size", weight="sum").reset_index()
    return rows.sort_values("ties", ascending=False, kind="stable").to_dict("records")


def growth(accounts: pd.DataFrame, layers: Sequence[str], hops: int) -> dict[str, dict[str, list[int]]]:
    """By layer, how many accounts each hop from 0 on found and fetched."""

    def by_hop(values: "pd.Series[Any]") -> list[int]:
        return [int(number) for number in np.bincount(values.dropna().to_numpy(int), minlength=hops + 1)]

    on = {layer: accounts[accounts["layer"] == layer] for layer in layers}
    return {
        layer: {"found": by_hop(own["discovered_hop"]), "fetched": by_hop(own.loc[own["is_fetched"], "hop"])}
        for layer, own in on.items()
    }


def saturation(by_layer: dict[str, dict[str, list[int]]]) -> list[tuple[float, float]]:
    """For each hop, the accounts found for each one fetched. A layer that is never fetched cannot be saturated."""
    crawled = [each for each in by_layer.values() if any(each["fetched"])]
    found, fetched = ([*map(sum, zip(*(each[name] for each in crawled), strict=True))] for name in ("found", "fetched"))
    return [(hop, found[hop] / number) for hop, number in enumerate(fetched) if number]


def tail_shares(degrees: "pd.Series[int]") -> list[tuple[float, float]]:
    """For each degree above 0, the share of accounts that have it or more."""
    values, counts = np.unique(degrees.to_numpy(), return_counts=True)
    shares = counts[::-1].cumsum()[::-1] / max(len(degrees), 1)
    return [(float(value), float(share)) for value, share in zip(values, shares, strict=True) if value]


def top(accounts: pd.DataFrame, column: str) -> list[Row]:
    best = accounts[accounts[column] > 0].nlargest(TOP, column)
    return best.assign(degree=best[column], outcome=outcomes(best)).to_dict("records")


def gaps(accounts: pd.DataFrame) -> tuple[list[Row], int]:
    """The accounts that were not read in full, by reason; and how many more have rarer reasons."""
    rows = accounts.assign(outcome=outcomes(accounts), reason=accounts["reason"].fillna(""))
    rows = rows[rows["outcome"].isin(["truncated", "missing", "private", "failed"])]
    groups = sorted(rows.groupby(["layer", "outcome", "reason"])["key"], key=lambda group: -len(group[1]))
    shown = [
        {"layer": layer, "outcome": outcome, "reason": reason, "number": len(keys), "named": [*keys[:MOST_NAMED]]}
        for (layer, outcome, reason), keys in groups[:MOST_REASONS]
    ]
    return shown, sum(len(keys) for _, keys in groups[MOST_REASONS:])


def fold_groups(accounts: pd.DataFrame) -> list[str]:
    """Gives the smallest groups one name, and accounts with no value another. Returns all names, largest first."""
    sizes = accounts["group"].value_counts().sort_index().sort_values(ascending=False, kind="stable")
    names = [str(name) for name in sizes.index[:MOST_GROUPS]]
    rest, none = f"({len(sizes) - MOST_GROUPS:,} smaller groups)", "(no value)"
    group = accounts["group"]
    accounts["group"] = group.where(group.isin(names) | group.isna(), rest).fillna(none)
    return list(dict.fromkeys([*names, *[rest] * (len(sizes) > MOST_GROUPS), *[none] * bool(group.isna().any())]))
