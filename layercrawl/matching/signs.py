"""Evidence other than names: what each kind counts, and how it adds up between two groups of accounts."""

from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from layercrawl.arrays import Bools, Floats, Ints, distinct, first_of_each, pair_ids

FORGEABLE = 1.5  # log odds below the cautious mode: the most for what needs proof, and lacks it


class Kind(IntEnum):
    """Of each kind, only the strongest sign between two groups counts."""

    PROOF = 0  # needs both accounts' consent, so an impostor cannot forge it
    LINK = 1
    WEBSITE = 2
    NEIGHBOURS = 3
    BEHAVIOUR = 4
    OBJECTION = 5  # no amount of likeness outweighs it, since likeness is what an impostor aims at
    OTHER_NAME = 6


class Sign(NamedTuple):
    one: int
    other: int
    kind: Kind
    weight: float  # in log odds
    text: str


class Signed(NamedTuple):
    """For each pair of groups."""

    weight: Floats  # of all but an objection
    objection: Floats
    is_favoured: Bools
    is_proof: Bools
    one: Ints  # the accounts of the strongest sign
    other: Ints

    def added_to(self, odds: Floats, floor: float) -> Floats:
        odds = np.where(self.is_favoured, np.maximum(odds, floor), odds) + self.weight
        return np.where(self.objection < 0, np.minimum(odds, FORGEABLE) + self.objection, odds)

    def strongest(self, one: Ints, other: Ints, name_score: Floats) -> tuple[Ints, Ints]:
        is_stronger = self.is_proof | self.is_favoured & (name_score < 0)
        return np.where(is_stronger, self.one, one), np.where(is_stronger, self.other, other)


class Signs:
    def __init__(self, signs: Iterable[Sign] = ()) -> None:
        self.all = list(signs)
        self._one, self._other, self._kind = (np.array([sign[at] for sign in self.all], np.int32) for at in range(3))
        self._weight = np.array([sign.weight for sign in self.all], np.float32)

    def favoured(self) -> Ints:
        return distinct(pair_ids(self._one, self._other)[self._weight > 0])

    def counted(self, group: Ints, ids: Ints) -> tuple[Ints, Ints]:
        """The signs that count between these pairs of groups, which are in order; and each one's place in `ids`."""
        own = pair_ids(group[self._one], group[self._other])
        at = np.searchsorted(ids, own)
        signs = np.flatnonzero(np.append(ids, -1)[at] == own)
        signs = signs[first_of_each(at[signs] * len(Kind) + self._kind[signs], np.abs(self._weight[signs]))]
        # Proof settles what one-way links and names only suggest.
        is_proved = np.isin(at[signs], at[signs[self._kind[signs] == Kind.PROOF]])
        signs = signs[~(is_proved & ((self._kind[signs] == Kind.LINK) | (self._weight[signs] < 0)))]
        return signs, at[signs]

    def between(self, group: Ints, ids: Ints) -> Signed:
        signs, at = self.counted(group, ids)
        is_proof = np.zeros(len(ids), bool)
        is_proof[at[self._kind[signs] == Kind.PROOF]] = True
        objects = self._kind[signs] == Kind.OBJECTION
        weight, objection = (
            np.bincount(at[some], self._weight[signs[some]], len(ids)).astype(np.float32)
            for some in (~objects, objects)
        )
        first = first_of_each(at, self._weight[signs])
        first = first[self._weight[signs[first]] > 0]
        best, at = signs[first], at[first]
        is_favoured, one, other = np.zeros(len(ids), bool), np.zeros(len(ids), np.int32), np.zeros(len(ids), np.int32)
        is_favoured[at], one[at], other[at] = True, self._one[best], self._other[best]
        return Signed(weight, objection, is_favoured, is_proof, one, other)
