"""Learns from the surest pairs which words an actor's accounts often disagree on, such as `official` or `mdb`."""

import numpy as np

from layercrawl.arrays import Floats, Ints, chunks
from layercrawl.matching.names import MOST_DIGITS, MOST_WORDS, WIDTH, Names
from layercrawl.matching.overlap import as_mask, same_letters, shared_places

USUALLY_DROPPED, NUMBERS_USUALLY_DROPPED = 0.08, 0.6
PRIOR_PAIRS = 3


class Affixes:
    def __init__(self, names: Names, one: Ints, other: Ints) -> None:
        both, partner = np.concatenate([one, other]), np.concatenate([other, one])
        shared = np.zeros((2, len(one)), np.uint32)
        for some in chunks(len(one)):
            shared[:, some] = shared_places(names, one[some], other[some], same_letters(names, one[some], other[some]))
        places = names.word_places[both]
        is_gone = 2 * np.bitwise_count(places & shared.reshape(-1, 1)) < np.bitwise_count(places)
        words, size = names.words[both].ravel(), len(names.vocabulary)
        seen, gone = np.bincount(words, minlength=size), np.bincount(words, is_gone.ravel(), size)
        actors = np.minimum(seen, names.holders - 1)  # what only one actor does says nothing about a word
        rate = (gone / np.maximum(seen, 1) * actors + PRIOR_PAIRS * USUALLY_DROPPED) / (actors + PRIOR_PAIRS)
        self.dropped = rate.astype(np.float32)
        self.weight = np.clip(1.15 - 1.8 * self.dropped, 0.15, 1)  # in telling who is meant

        # Some platforms add a number of their own to a handle that is taken.
        habit = names.platform * (MOST_DIGITS + 1) + names.digit_count
        size = habit.max(initial=0) + 1
        seen = np.bincount(habit[both], minlength=size) + PRIOR_PAIRS
        gone = np.bincount(habit[both], names.number[both] != names.number[partner], size)
        kept = 1 - (gone + PRIOR_PAIRS * NUMBERS_USUALLY_DROPPED) / seen
        self.number_kept = np.where(names.digit_count > 0, kept[habit], 0).astype(np.float32)

    def letter_weights(self, names: Names) -> Floats:
        weights, of_word = np.zeros((len(names), WIDTH), np.uint8), (self.weight * 100).astype(np.uint8)
        for column in range(MOST_WORDS):
            weights += as_mask(names.word_places[:, column]) * of_word[names.words[:, column], None]
        return weights * np.float32(0.01)
