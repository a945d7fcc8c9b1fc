"""Scores pairs of accounts by their names alone."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from layercrawl.matching import blocking, decoys
from layercrawl.matching.affixes import Affixes
from layercrawl.matching.arrays import Floats, Ints, chunks, first_of_each, pair_ids
from layercrawl.matching.features import Comparison
from layercrawl.matching.names import Names
from layercrawl.matching.profiles import Profile
from layercrawl.matching.weights import Linear, log_odds

UNLIKE, ALIKE = -7.0, 9.0  # log odds beyond which nothing more is told
NOT_UNIQUE = -1.5  # for two display names: anyone can take one, while a handle is given out once
# Pairs on one platform differ in these whoever is behind them, so decoys teach nothing about them.
_NOT_FOR_DECOYS = ("number_", "lead_over_sibling", "same_letters")
FEWEST_HOLDERS = 3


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

    def comparisons(self) -> Iterator[tuple[slice, Comparison]]:
        for some in chunks(len(self.near.one)):
            near = blocking.Near(*(column[some] for column in self.near))
            yield some, Comparison(self.names, self._affixes, near, self._nearest_sibling)

    def alike(self, weights: Linear) -> Alike:
        names, near = self.names, self.near
        are_shown = ~(names.is_handle[near.one] | names.is_handle[near.other])
        parts = []
        for some, comparison in self.comparisons():
            features = comparison.features()
            score = log_odds(weights, features) + np.float32(NOT_UNIQUE) * are_shown[some]
            kept = np.flatnonzero(score > UNLIKE)
            free = [values[kept] for name, values in features.items() if not name.startswith(_NOT_FOR_DECOYS)]
            table = np.array([*free, are_shown[some][kept]], np.float32).T
            parts.append((kept + some.start, score[kept], table, comparison.particulars(kept, FEWEST_HOLDERS)))
        if not parts:
            return Alike(near.one, near.other, near.likeness, near.likeness, near.one, near.other)
        kept, score, table, particulars = map(np.concatenate, zip(*parts, strict=True))
        del parts
        shift = decoys.shifts(score, table, particulars, self.is_across[kept])
        name, other_name, score = near.one[kept], near.other[kept], np.minimum(score + shift, ALIKE)
        best = first_of_each(pair_ids(names.owner[name], names.owner[other_name]), score)
        best = best[score[best] > UNLIKE]
        name, other_name = name[best], other_name[best]
        return Alike(names.owner[name], names.owner[other_name], score[best], shift[best], name, other_name)
