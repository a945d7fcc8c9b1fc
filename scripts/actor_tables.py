"""Tables of accounts whose actors are known, harder forms of them, and the measure of a matching."""

import csv
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import Any

Row = dict[str, str]  # platform, handle, display_name, bio, url, actor_id


def load(folder: Path) -> list[Row]:
    """From accounts.csv and truth.csv."""
    with (folder / "truth.csv").open(encoding="utf-8") as file:
        actors = {(row["platform"], row["handle"]): row["actor_id"] for row in csv.DictReader(file)}
    with (folder / "accounts.csv").open(encoding="utf-8") as file:
        return [row | {"actor_id": actors[row["platform"], row["handle"]]} for row in csv.DictReader(file)]


def by_actor(rows: list[Row]) -> list[list[Row]]:
    actors = defaultdict(list)
    for row in rows:
        actors[row["actor_id"]].append(row)
    return list(actors.values())


def thinned(rows: list[Row], kept: float, chance: Random) -> list[Row]:
    return [row for row in rows if chance.random() < kept]


def lonely(rows: list[Row], whole: float, chance: Random) -> list[Row]:
    """As in a crawl: most actors have one account."""
    return [row for own in by_actor(rows) for row in (own if chance.random() < whole else [chance.choice(own)])]


def pairs_in(rows: list[Row], groups: Sequence[Any]) -> int:
    """Of accounts in one group and on different platforms."""
    on_one = Counter(zip(groups, (row["platform"] for row in rows), strict=True))
    return sum(n * (n - 1) // 2 for n in Counter(groups).values()) - sum(n * (n - 1) // 2 for n in on_one.values())


def measure(rows: list[Row], found: Sequence[Any]) -> tuple[float, float, float]:
    """Precision, recall and F1, over those pairs."""
    truth = [row["actor_id"] for row in rows]
    right, made, true = (pairs_in(rows, each) for each in (list(zip(found, truth, strict=True)), found, truth))
    return right / made if made else 1.0, right / max(true, 1), 2 * right / max(made + true, 1)
