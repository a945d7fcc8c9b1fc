"""All handles and display names, laid out as arrays, with what the whole list says about each word."""

from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from layercrawl.arrays import Floats, Ints, distinct, numbered, starts_group
from layercrawl.matching import spelling
from layercrawl.matching.profiles import Profile
from layercrawl.matching.segmenting import segment

WIDTH = 32  # letters of a name that count, so that a set of places in it is one number
MOST_WORDS = 6  # further ones count as part of the last
MOST_DIGITS = 5
SYMBOLS = 27  # nothing, and a to z
FEWEST_ACTORS = 300  # a short list says little about what is rare, so it is taken as part of a longer one
AT_ONCE = 100_000


def first_places(count: Ints) -> Ints:
    return ((np.int64(1) << np.minimum(count, WIDTH).astype(np.int64)) - 1).astype(np.uint32)


class Names:
    """An account has a name for each spelling of its handles and of its display name."""

    def __init__(self, profiles: Sequence[Profile], platforms: Ints) -> None:
        texts, owners, is_handle = list[str](), list[int](), list[bool]()
        for owner, profile in enumerate(profiles):
            handles = [text for handle in profile.handles for text in spelling.of_handle(handle)]
            shown = spelling.of_display_name(profile.name) if profile.name else []
            texts += handles + shown
            owners += [owner] * (len(handles) + len(shown))
            is_handle += [True] * len(handles) + [False] * len(shown)
        self.owner, self.is_handle = np.array(owners, np.int32), np.array(is_handle, bool)
        self.platform = platforms[self.owner]
        self.actors = max(FEWEST_ACTORS, int(np.bincount(platforms).max(initial=0)))  # roughly
        spelled = spelling.spell(texts)
        self.number = numbered(["", *spelled.digits])[0][1:]
        self.digit_count = np.minimum(np.fromiter(map(len, spelled.digits), np.int32, len(texts)), MOST_DIGITS)
        self._lay_out(segment(spelled.words))
        self.holders = self._holders(platforms)
        self.surprise = self._surprise()

    def __len__(self) -> int:
        return len(self.owner)

    def grams(self, size: int) -> Iterator[tuple[slice, Ints]]:
        """For some names at a time, a number for the `size` letters that end at each place."""
        for start in range(0, len(self), AT_ONCE):
            letters = self.letters[start : start + AT_ONCE].astype(np.int32)
            codes = letters.copy()
            for back in range(1, size):
                codes[:, back:] += letters[:, :-back] * SYMBOLS**back
            yield slice(start, start + AT_ONCE), np.where(letters > 0, codes, 0)

    def _lay_out(self, split: list[list[str]]) -> None:
        written_ids, written = numbered(list(chain.from_iterable(split)))
        folded = {word: spelling.folded(word) for word in written}
        folded_ids, self.vocabulary = numbered(["", *folded.values()])
        flat = ["".join(map(folded.__getitem__, words))[:WIDTH] for words in split]
        self.flat = np.array(flat, object)
        self.sorted = np.array(["".join(sorted(map(folded.__getitem__, words))) for words in split], object)
        self.letters = np.array(flat, f"S{WIDTH}").view(np.uint8).reshape(len(flat), WIDTH) & np.uint8(31)
        self.length = np.count_nonzero(self.letters, axis=1).astype(np.int32)
        self.places = first_places(self.length)
        self._lay_out_words(folded_ids[1:][written_ids], np.fromiter(map(len, split), np.int32, len(split)))
        self.places_of = np.zeros((len(split), SYMBOLS), np.uint32)  # where each letter stands
        everyone = np.arange(len(split))
        for place in range(WIDTH):
            self.places_of[everyone, self.letters[:, place]] |= np.uint32(1 << place)
        self.places_of[:, 0] = 0

    def _lay_out_words(self, ids: Ints, counts: Ints) -> None:
        row, first = np.repeat(np.arange(len(self)), counts), np.repeat(np.cumsum(counts) - counts, counts)
        size = np.fromiter(map(len, self.vocabulary), np.int64)[ids]
        start = np.cumsum(size) - size
        start, column = start - start[first], np.arange(len(ids)) - first
        fits = (column < MOST_WORDS) & (start < WIDTH)
        end = np.where(column == MOST_WORDS - 1, self.length[row], start + size)
        self.words = np.zeros((len(self), MOST_WORDS), np.int32)
        self.word_places = np.zeros((len(self), MOST_WORDS), np.uint32)
        self.words[row[fits], column[fits]] = ids[fits]
        self.word_places[row[fits], column[fits]] = (first_places(end) & ~first_places(start))[fits]
        self.starts = np.bitwise_or.reduce(self.word_places & ~(self.word_places << 1), axis=1)

    def _holders(self, platforms: Ints) -> Floats:
        """For each word, the most accounts on one platform that have it, which are mostly that many actors."""
        row, column = np.nonzero(self.words)
        held = distinct(self.words[row, column].astype(np.int64) << 32 | self.owner[row])
        ordered = np.sort(held >> 32 << 32 | platforms[held & 0xFFFFFFFF])
        first = np.flatnonzero(starts_group(ordered))
        holders = np.ones(len(self.vocabulary), np.float32)
        np.maximum.at(holders, ordered[first] >> 32, np.diff(first, append=len(ordered)).astype(np.float32))
        return holders

    def _surprise(self) -> Floats:
        """How hard each letter is to guess from the three before it, by the other actors' names."""
        per_actor = max(1, 0.75 * len(self) / self.actors)
        counts = np.zeros(SYMBOLS**4, np.float32)
        for _, codes in self.grams(4):
            counts += np.bincount(codes[codes > 0], minlength=len(counts)) / per_actor
        likelihood = np.full((1, SYMBOLS), 1 / 26, np.float32)
        for size in range(1, 5):  # each length falls back on the next shorter
            table = counts.reshape(-1, SYMBOLS**size).sum(axis=0).reshape(-1, SYMBOLS)
            others, trials = np.maximum(table - 1, 0), np.maximum(table.sum(axis=1, keepdims=True) - 1, 0)
            likelihood = (others + 4 * np.tile(likelihood, (len(table) // len(likelihood), 1))) / (trials + 4)
        of_gram = np.minimum(-np.log(likelihood.ravel()), 4).astype(np.float16)
        of_gram[0] = 0
        surprise = np.zeros(self.letters.shape, np.float16)
        for rows, codes in self.grams(4):
            surprise[rows] = of_gram[codes]
        return surprise
