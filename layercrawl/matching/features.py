"""What can be said about two names. weights.yaml gives each of these features its weight."""

from collections.abc import Callable, Sequence
from typing import Any
from zlib import crc32

import numpy as np
from rapidfuzz.distance import Indel, LCSseq, Prefix
from rapidfuzz.process import cpdist

from layercrawl.arrays import Floats, Ints
from layercrawl.matching.affixes import Affixes
from layercrawl.matching.blocking import Near
from layercrawl.matching.names import Names
from layercrawl.matching.overlap import abbreviations, as_mask, letters_at, same_letters, shared_places

AFFIX = 0.3  # a word that is dropped more often than this is no part of a name's core


def _count(places: Ints) -> Floats:
    return np.bitwise_count(places).astype(np.float32)


def _measure(scorer: Callable[..., Any], ones: Sequence[Any], others: Sequence[Any]) -> Floats:
    return np.asarray(cpdist(ones, others, scorer=scorer, dtype=np.float32))


class _Side:
    """One name of each pair. Arrays about words have a row for each word."""

    def __init__(self, names: Names, affixes: Affixes, name: Ints, shared: Ints, abbreviated: Ints) -> None:
        self._names, self._name, self._shared, self._abbreviated = names, name, shared, abbreviated
        self.words, self._places = (np.ascontiguousarray(each[name].T) for each in (names.words, names.word_places))
        self._size, self._holders = _count(self._places), names.holders[self.words]
        self._dropped, self._weight = affixes.dropped[self.words], affixes.weight[self.words] * (self.words > 0)
        self._found = _count(self._places & shared) / np.maximum(self._size, 1)
        self.is_shared, self.is_gone = self._found > 0.85, (self._found < 0.5) & (self._size > 1)
        self.rest = names.places[name] & ~shared
        self.core_rest = self.rest & np.bitwise_or.reduce(self._places * (self._dropped < AFFIX), axis=0)

    def features(self) -> dict[str, Floats]:
        names, shared, size, holders = self._names, self._shared, self._size, self._holders
        length = names.length[self._name]
        telling = np.minimum(np.log(names.actors / holders), 1.8 * size) * self._weight
        unexplained = (1 - self._found) * (self._places & self._abbreviated == 0)
        cost_of_dropping = -np.log(self._dropped) * np.minimum(size, 4) / 4
        surprise = names.surprise[self._name].astype(np.float32)
        shared_surprise = np.einsum("ij,ij->i", surprise, as_mask(shared).astype(np.float32))
        gone = self.is_gone * self._weight
        return {
            "shared_letters": _count(shared) / length,
            "shared_runs": _count(shared & ~(shared << 1)),
            "shared_surprise": np.log1p(shared_surprise),
            "shared_rarity": (self._found * telling).sum(axis=0) / np.maximum(telling.sum(axis=0), 0.01),
            "holders_of_rarest_shared_word": np.log(np.where(self.is_shared, holders, names.actors).min(axis=0)),
            "start_is_shared": shared & 1,
            "end_is_shared": shared >> (length - 1).astype(np.uint32) & 1,
            "words": np.log(self._weight.sum(axis=0) + 0.1),
            "other_letters": np.log1p(_count(self.rest)),
            "other_core_letters": np.log1p(_count(self.core_rest)),
            "unexplained_words": (unexplained * cost_of_dropping).sum(axis=0),
            "is_explained": (unexplained * self._weight).sum(axis=0) < 0.3,
            "abbreviated_letters": np.log1p(_count(self._abbreviated)),
            "other_common_word": (gone * np.log(holders) * (size > 2)).max(axis=0),
            "other_rare_word": (gone * (holders < 3) * np.minimum(size, 8)).max(axis=0),
        }


class Comparison:
    def __init__(self, names: Names, affixes: Affixes, near: Near, nearest_sibling: Floats) -> None:
        """`nearest_sibling` is, for each name, its likeness to the nearest other account on its own platform."""
        self._names, self._affixes, self._near, self._nearest_sibling = names, affixes, near, nearest_sibling
        one, other = near.one, near.other
        same = same_letters(names, one, other)
        here, there = shared_places(names, one, other, same)
        rest, other_rest = names.places[one] & ~here, names.places[other] & ~there
        short, other_long = abbreviations(names, one, rest, other, other_rest, same)
        other_short, long = abbreviations(names, other, other_rest, one, rest, same_letters(names, other, one))
        self._sides = (
            _Side(names, affixes, one, here, short | long),
            _Side(names, affixes, other, there, other_short | other_long),
        )
        self._rests = letters_at(names, one, rest), letters_at(names, other, other_rest)

    def features(self) -> dict[str, Floats]:
        """What holds for each name comes twice, as the lower and the higher of the two values."""
        names, (one, other, likeness) = self._names, self._near
        each = [side.features() for side in self._sides]
        for own, side, name, other_rest in zip(each, self._sides, (one, other), self._rests[::-1], strict=True):
            own["lead_over_sibling"] = np.maximum(likeness - self._nearest_sibling[name], 0)
            found = _measure(LCSseq.similarity, letters_at(names, name, side.core_rest), other_rest)
            own["core_letters_nowhere"] = np.log1p(_count(side.core_rest) - found)
        features = {
            f"{name}_{which}": choose(each[0][name], each[1][name])
            for name in each[0]
            for which, choose in (("low", np.minimum), ("high", np.maximum))
        }
        is_doubtful = ~features["is_explained_high"]
        features["common_and_unexplained"] = features["holders_of_rarest_shared_word_low"] * is_doubtful
        return features | self._of_whole_names() | self._of_numbers()

    def particulars(self, pairs: Ints, fewest_holders: int) -> Ints:
        """A row of numbers for each of these pairs, or 0: words that one name lacks, words shared, and what differs."""
        size, holders = len(self._names.vocabulary), self._names.holders
        words = np.vstack([side.words[:, pairs] for side in self._sides])
        is_usual = holders[words] >= fewest_holders
        gone = words * (is_usual & np.vstack([side.is_gone[:, pairs] for side in self._sides]))
        shared = (words + size) * (is_usual & np.vstack([side.is_shared[:, pairs] for side in self._sides]))
        rests = [np.array([crc32(each[pair]) for pair in pairs.tolist()], np.int64) for each in self._rests]
        return np.vstack([gone, shared, 2 * size + (rests[0] + rests[1]) % 2**23], dtype=np.int32).T

    def _of_whole_names(self) -> dict[str, Floats]:
        names, (one, other, _) = self._names, self._near
        flat, other_flat = names.flat[one].tolist(), names.flat[other].tolist()
        in_order, lengths = _measure(LCSseq.similarity, flat, other_flat), (names.length[one], names.length[other])
        shorter_rest = np.minimum(*(_count(side.rest) for side in self._sides))
        rest_in_order = _measure(LCSseq.similarity, *self._rests)
        return {
            "same_letters": in_order == np.maximum(*lengths),
            "letters_in_order": 2 * in_order / np.add(*lengths),
            "shorter_name_in_order": in_order / np.minimum(*lengths),
            "sorted_words": _measure(
                Indel.normalized_similarity, names.sorted[one].tolist(), names.sorted[other].tolist()
            ),
            "same_start": np.log1p(_measure(Prefix.similarity, flat, other_flat)),
            "same_first_letter": names.letters[one, 0] == names.letters[other, 0],
            "rest_within_rest": (rest_in_order == shorter_rest) & (shorter_rest > 0),
        }

    def _of_numbers(self) -> dict[str, Floats]:
        names, (one, other, _) = self._names, self._near
        is_same, kept = names.number[one] == names.number[other], self._affixes.number_kept
        return {
            "number_same": is_same * np.minimum(names.digit_count[one], 4),
            "number_differs": ~is_same * np.sqrt(kept[one] * kept[other]),
            "number_in_one": ((kept[one] > 0) != (kept[other] > 0)) * (kept[one] + kept[other]),
        }
