"""Which letters of one name are found in another. A set of places in a name is one number, a bit for each."""

import numpy as np

from layercrawl.arrays import Ints
from layercrawl.matching.names import SYMBOLS, WIDTH, Names

_BITS = (np.uint32(1) << np.arange(WIDTH, dtype=np.uint32))[:, None]
_ALL = ~np.uint32(0)


def same_letters(names: Names, one: Ints, other: Ints) -> Ints:
    """A row for each place in `one`, with the places at which `other` has that letter."""
    cells = np.ascontiguousarray(names.letters[one].T) + other.astype(np.int64) * SYMBOLS
    return names.places_of.ravel().take(cells)


def shared_places(names: Names, one: Ints, other: Ints, same: Ints) -> tuple[Ints, Ints]:
    """In `one` and in `other`: runs of four letters, and shorter ones that look like a word and are still free."""
    runs = {2: same[:-1] & same[1:] >> 1}
    runs[3] = runs[2][:-1] & same[2:] >> 2
    runs[4] = runs[3][:-1] & same[3:] >> 3
    edges, other_edges = (names.starts[each] | ~names.places[each] for each in (one, other))
    here, there = np.zeros(len(one), np.uint32), np.zeros(len(one), np.uint32)
    for size in (4, 3, 2):
        run = runs[size]
        if size < 4:
            bits, ends, other_ends = _BITS[: len(run)], edges >> size, other_edges >> size
            fits = (edges & ends & bits > 0) * (_ALL if size == 3 else other_edges | other_ends)
            fits |= ((edges | ends) & bits > 0) * (other_edges & other_ends)
            if size == 3:
                fits |= (edges & bits > 0) * other_edges
            free = ~_smeared(here, size, np.right_shift)
            run = run & fits & ~_smeared(there, size, np.right_shift) & (free & bits > 0) * _ALL
        here |= _smeared(np.bitwise_or.reduce((run > 0) * _BITS[: len(run)], axis=0), size, np.left_shift)
        there |= _smeared(np.bitwise_or.reduce(run, axis=0), size, np.left_shift)
    return here, there


def abbreviations(names: Names, one: Ints, rest: Ints, other: Ints, other_rest: Ints, same: Ints) -> tuple[Ints, Ints]:
    """The words in `rest` that shorten words in `other_rest`, as `hs` does `hochschule`; and the letters they take."""
    starts = (names.starts[one] | ~(rest << 1)) & rest
    ends = (names.starts[one] >> 1 | ~(rest >> 1)) & rest
    entries = (names.starts[other] | ~(other_rest << 1)) & other_rest
    at, word, taken, short, long = (np.zeros(len(one), np.uint32) for _ in range(5))
    for bit, found in zip(_BITS[: names.length[one].max(initial=0), 0], same, strict=False):
        goes_on = (starts & bit == 0) * _ALL
        at = found & other_rest & (entries & ~goes_on | ~(at ^ (at - 1)) & goes_on)  # anywhere after the last letter
        word, taken = word & goes_on | bit, taken & goes_on | at & ~(at - 1)
        is_done = (ends & bit > 0) & (at > 0)
        short |= word * is_done
        long |= taken * is_done
    return short, long


def _smeared(places: Ints, size: int, shift: np.ufunc) -> Ints:
    smeared = places.copy()
    for step in range(1, size):
        smeared |= shift(places, step)
    return smeared


def as_mask(places: Ints) -> Ints:
    return np.unpackbits(places.astype("<u4").view(np.uint8), bitorder="little").reshape(-1, WIDTH)


def letters_at(names: Names, name: Ints, places: Ints) -> list[bytes]:
    lines = np.full((len(name), WIDTH + 1), ord("\n"), np.uint8)
    lines[:, :WIDTH] = (names.letters[name] + 96) * as_mask(places)
    return lines.tobytes().translate(None, b"\0").split(b"\n")[:-1]
