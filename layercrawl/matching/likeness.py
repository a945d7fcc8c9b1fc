"""Scores pairs of accounts by their names alone."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from layercrawl.arrays import Floats, Ints, chunks, first_of_each, pair_ids
from layercrawl.matching import blocking, decoys
from layercrawl.matching.affixes import Affixes
from layercrawl.matching.features import Comparison
from layercrawl.matching.names import Names
from layercrawl.matching.profiles import Profile
from layercrawl.matching.weights import Linear, log_odds

UNLIKE, ALIKE = -7.0, 9.0  # log odds beyond which nothing more is told
NOT_UNIQUE = -1.5  # for two display names: anyone can take one, while a handle is given out once
# Pairs on one platform differ in these whoever is behind them, so decoys teach nothing about them.
_NOT_FOR_DECOYS = ("number_", "lead_over_sibling", "same_letters")
FEWEST_HOLDERS = 3
AT_ONCE, MOST_KEPT = 400_000, 3_000_000  # pairs; these bound the memory


class Alike(NamedTuple):
    """Each pair of accounts once, by its most alike names."""

    one: Ints
    other: Ints
    score: Floats
    shift: Floats  # the part of it that decoys brought
    name: Ints
    other_name: Ints


class Likeness:
    def __init__(self, profiles: Sequence[Profile], platforms: Ints) -> None:
        self.names = names = Names(profiles, platforms)
        self._affixes = Affixes(names, *blocking.sure_pairs(names))
        self.near = near = blocking.candidates(names, self._affixes)
        self.is_across = names.platform[near.one] != names.platform[near.other]
        self._nearest_sibling = np.zeros(len(names), np.float32)
        for name in near[:2]:
            np.maximum.at(self._nearest_sibling, name[~self.is_across], near.likeness[~self.is_across])

    def comparisons(self, pairs: Ints) -> Iterator[tuple[Ints, Comparison]]:
        for some in chunks(len(pairs)):
            near = blocking.Near(*(column[pairs[some]] for column in self.near))
            yield pairs[some], Comparison(self.names, self._affixes, near, self._nearest_sibling)

    def alike(self, weights: Linear) -> Alike:
        names, near = self.names, self.near
        if not (size := len(near.one)):
            return Alike(near.one, near.other, near.likeness, near.likeness, near.one, near.other)
        parts = 1 + size // AT_ONCE  # each an even sample, so that each shows the decoys alike
        scored = (
            self._scored(np.arange(part, size, parts, dtype=np.int32), weights, MOST_KEPT // parts)
            for part in range(parts)
        )
        kept, score, shift = map(np.concatenate, zip(*scored, strict=True))
        name, other_name = near.one[kept], near.other[kept]
        best = first_of_each(pair_ids(names.owner[name], names.owner[other_name]), score)
        name, other_name = name[best], other_name[best]
        return Alike(names.owner[name], names.owner[other_name], score[best], shift[best], name, other_name)

    def _scored(self, pairs: Ints, weights: Linear, most: int) -> tuple[Ints, Floats, Floats]:
        is_handle, found = self.names.is_handle, []
        for some, comparison in self.comparisons(pairs):
            features, are_shown = (
                comparison.features(),
                ~(is_handle[self.near.one[some]] | is_handle[self.near.other[some]]),
            )
            score = log_odds(weights, features) + np.float32(NOT_UNIQUE) * are_shown
            kept = np.flatnonzero(score > UNLIKE)
            free = [values[kept] for name, values in features.items() if not name.startswith(_NOT_FOR_DECOYS)]
            table = np.array([*free, are_shown[kept]], np.float32).T
            found.append((some[kept], score[kept], table, comparison.particulars(kept, FEWEST_HOLDERS)))
        kept, score, table, particulars = map(np.concatenate, zip(*found, strict=True))
        shift = decoys.shifts(score, table, particulars, self.is_across[kept])
        score = np.minimum(score + shift, ALIKE)
        best = np.argsort(-score, kind="stable")[: min(most, np.count_nonzero(score > UNLIKE))]
        return kept[best], score[best], shift[best]
