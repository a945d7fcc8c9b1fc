"""Fits layercrawl/matching/weights.yaml. docs/matching.md names the tables.

uv run python scripts/fit_matcher.py TABLES/de_dboes TABLES/us_congress
"""

import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from random import Random

import numpy as np
import yaml
from actor_tables import Row, by_actor, load, lonely, thinned

from layercrawl.arrays import Bools, Floats, chance, numbered
from layercrawl.matching.grouping import Given, Grouping
from layercrawl.matching.likeness import Likeness
from layercrawl.matching.profiles import Profile
from layercrawl.matching.signs import Signs
from layercrawl.matching.weights import FILE, Linear, Weights

HEADER = """\
# Log odds that two accounts are one actor's, written by scripts/fit_matcher.py. `names` weighs the features of two
# names (features.py), and `groups` those of a join in its context (grouping.py).
# Fitted on DBÖS v3 by Jan-Hinrik Schmidt, Lisa Merten and Felix Victor Münch (Leibniz-HBI; CC BY 4.0;
# doi:10.17605/OSF.IO/SK6T5), and on congress-legislators by the @unitedstates project (CC0).
"""
FIRST_GUESS = {
    "constant": 1,
    "best_pair": 0.7,
    "mean_pair": 0.3,
    "rival_ahead_low": -1,
    "rival_ahead_high": -1,
    "second": -4,
}
Examples = list[tuple[dict[str, Floats], Bools, float]]  # features, truth, and the weight of each


class Table:
    def __init__(self, rows: list[Row], weight: float, part: int = 0) -> None:
        self.rows, self.weight, self.part = rows, weight, part
        self.platforms = numbered([row["platform"] for row in rows])[0]
        self.actors = numbered([row["actor_id"] for row in rows])[0]
        profiles = [Profile("", row["platform"], [row["handle"]], row["display_name"]) for row in rows]
        self.likeness = Likeness(profiles, self.platforms)


def sectors(rows: list[Row]) -> list[list[Row]]:
    """A large table falls into three, if its ids start with a kind of actor."""
    kinds = defaultdict(list)
    for row in rows:
        kinds[row["actor_id"].partition("-")[0]].append(row)
    parts: list[list[Row]] = [[], [], []]
    for own in sorted(kinds.values(), key=len, reverse=True):
        min(parts, key=len).extend(own)
    return parts if len(kinds) < 50 else []


def varied(rows: list[Row], chance: Random) -> list[Row]:
    """Some accounts become their actor's second on a platform, and some another account's display name."""
    seconds, shown, result = chance.choice([0, 0, 0.03, 0.08]), chance.choice([0, 0, 0, 0.4]), []
    for own in by_actor(rows):
        *others, last = chance.sample(own, len(own))
        if others and (roll := chance.random()) < seconds:
            last = last | {"platform": others[0]["platform"]}
        elif others and roll > 1 - shown:
            last = others.pop() | {"display_name": last["handle"]}
        result += [*others, last]
    return result


def forms(part: list[Row], chance: Random) -> Iterator[list[Row]]:
    yield part
    for form in (part, thinned(part, 0.6, chance), *(thinned(part, 0.3, chance) for _ in range(3))):
        yield varied(form, chance)
    yield from (lonely(part, whole, chance) for whole in (0.1, 0.02))
    for size in (20, 60, 200, 600):
        some = chance.sample(actors := by_actor(part), min(size, len(actors)))
        yield varied([row for own in some for row in own], chance)


def logistic(examples: Examples, penalty: float, least_spread: float) -> Linear:
    """`least_spread` keeps a feature that hardly varies here from getting a weight that would ruin other tables."""
    names = list(examples[0][0])
    table = np.vstack([np.array(list(features.values()), np.float32).T for features, _, _ in examples])
    truth = np.concatenate([each for _, each, _ in examples])
    weight = np.concatenate([np.full(len(each), its_weight, np.float32) for _, each, its_weight in examples])
    mean, spread = table.mean(axis=0, dtype=float), np.maximum(table.std(axis=0, dtype=float), least_spread)
    table = np.column_stack([(table - mean) / spread, np.ones(len(table))]).astype(np.float32)
    fitted = np.zeros(len(names) + 1, np.float32)
    for _ in range(10):
        expected = chance(table @ fitted)
        hessian = (table.T * (weight * expected * (1 - expected))) @ table + penalty * np.eye(len(fitted))
        fitted -= np.linalg.solve(hessian, (weight * (expected - truth)) @ table + penalty * fitted)
    slopes = fitted[:-1] / spread
    values = zip(["constant", *names], [fitted[-1] - slopes @ mean, *slopes], strict=True)
    return {name: round(float(value), 3) for name, value in values}


def name_examples(table: Table) -> Examples:
    likeness, examples = table.likeness, []
    one, other = (table.actors[likeness.names.owner[name]] for name in likeness.near[:2])
    for some, comparison in likeness.comparisons(np.arange(len(one))):
        across = likeness.is_across[some]
        features = {name: values[across] for name, values in comparison.features().items()}
        examples.append((features, (one == other)[some][across], table.weight))
    return examples


def join_examples(table: Table, grouping: Grouping) -> Examples:
    """The joins that are made, and in every eighth round those that are not, so that each is seen about once."""
    examples = []
    for number, (joins, is_made) in enumerate(grouping.join(0.3)):
        seen = joins.only(is_made | (number % 8 == 7) & (joins.log_odds > -4))
        examples.append((seen.features, table.actors[seen.one] == table.actors[seen.other], table.weight))
    return examples


def fit(sources: list[list[Row]]) -> Weights:
    chance, largest = Random(0), max(map(len, sources))
    parts = [(part, (largest / len(rows)) ** 0.5) for rows in sources for part in sectors(rows) or [rows]]
    tables = [Table(form, weight, at) for at, (part, weight) in enumerate(parts) for form in forms(part, chance)]
    of_names = [name_examples(table) for table in tables]

    def names_without(part: int | None) -> Linear:
        kept = [own for table, own in zip(tables, of_names, strict=True) if table.part != part]
        return logistic([each for own in kept for each in own], 30, 0.15)

    # How far to trust the names' scores shows only on names that their weights were not fitted on.
    names, unseen = names_without(None), [names_without(part) for part in range(len(parts))]
    alike = [table.likeness.alike(unseen[table.part]) for table in tables]
    groups: Linear = defaultdict(float, FIRST_GUESS)
    for _ in range(2):  # which joins come up depends on the weights
        examples = []
        for table, its in zip(tables, alike, strict=True):
            grouping = Grouping(table.platforms, table.likeness.names.actors, its, Signs(), Given(), groups)
            examples += join_examples(table, grouping)
        groups = logistic(examples, 10, 1)
    return Weights(names, groups)


if __name__ == "__main__":
    weights = fit([load(Path(folder)) for folder in sys.argv[1:]])
    FILE.write_text(HEADER + yaml.safe_dump(weights._asdict(), sort_keys=False), encoding="utf-8")
