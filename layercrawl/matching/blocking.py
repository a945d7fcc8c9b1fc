"""Finds the pairs of names that are worth scoring, without comparing all with all."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix
from sparse_dot_topn import sp_matmul_topn

from layercrawl.arrays import Floats, Ints, best_of_others, ends, pair_ids, starts_group
from layercrawl.matching.affixes import Affixes
from layercrawl.matching.names import SYMBOLS, Names

NEAREST, LEAST_LIKENESS = 3, 0.2  # on each platform
SURE_LIKENESS, SURE_LEAD = 0.5, 0.1
MANY_NAMES = 60_000  # among which three letters in a row no longer tell much
PRODUCTS_PER_NAME, FEWEST_PRODUCTS = 1500, 50_000_000  # the commonest terms are left out until the work fits


class Near(NamedTuple):
    one: Ints
    other: Ints
    likeness: Floats  # the cosine of their TF-IDF vectors


def sure_pairs(names: Names) -> tuple[Ints, Ints]:
    """On different platforms, and each clearly the other's nearest."""
    sure = [np.zeros(0, np.int64)]
    for one, other, likeness in _nearest(names, _vectors(names, None), 2, SURE_LIKENESS - SURE_LEAD):
        is_sure = (likeness > SURE_LIKENESS) & (likeness > best_of_others(one, likeness, 0) + SURE_LEAD)
        is_sure &= names.platform[one] != names.platform[other]
        sure.append(pair_ids(one[is_sure], other[is_sure]))
    pairs = np.sort(np.concatenate(sure))
    return ends(pairs[~starts_group(pairs)])


def candidates(names: Names, affixes: Affixes) -> Near:
    """Each name with its nearest on every platform, its own too. Each pair comes once."""
    pairs, likenesses = [np.zeros(0, np.int64)], [np.zeros(0, np.float32)]
    for one, other, likeness in _nearest(names, _vectors(names, affixes), NEAREST, LEAST_LIKENESS):
        pairs.append(pair_ids(one, other))
        likenesses.append(likeness)
    found, first = np.unique(np.concatenate(pairs), return_index=True)
    return Near(*ends(found), np.concatenate(likenesses)[first])


def _nearest(names: Names, vectors: csr_matrix, count: int, least: float) -> Iterator[Near]:
    """On one platform after the other, the names of the `count` nearest other accounts."""
    spare = int(np.bincount(names.owner).max(initial=1))  # an account's own names are nearest of all
    for platform in np.flatnonzero(np.bincount(names.platform)):
        targets = np.flatnonzero(names.platform == platform).astype(np.int32)
        found = sp_matmul_topn(vectors, vectors[targets].T.tocsr(), count + min(spare, 5), least, sort=True).tocoo()
        one, other = found.row, targets[found.col]
        is_new = names.owner[one] != names.owner[other]
        one, other, likeness = one[is_new], other[is_new], found.data[is_new]
        is_kept = np.ones(len(one), bool)
        is_kept[count:] = one[count:] != one[:-count]
        yield Near(one[is_kept], other[is_kept], likeness[is_kept])


def _terms(names: Names, affixes: Affixes | None) -> Iterator[tuple[Ints, Ints, Floats]]:
    """Names, their terms and the terms' weights. The terms are runs of letters, words and numbers."""
    weights = affixes.letter_weights(names) if affixes else np.broadcast_to(np.float32(1), names.letters.shape)
    offset = 0
    for size in (3,) if len(names) < MANY_NAMES else (4, 5):
        for some, codes in names.grams(size):
            row, place = np.nonzero(codes[:, size - 1 :])
            weight = np.minimum(weights[some][row, place], weights[some][row, place + size - 1])
            yield (row + some.start).astype(np.int32), codes[row, place + size - 1] + offset, weight
        offset += SYMBOLS**size
    row, column = np.nonzero(names.words)
    words = names.words[row, column]
    yield row.astype(np.int32), words + offset, affixes.weight[words] if affixes else np.ones(len(row), np.float32)
    row = np.flatnonzero(names.number)
    weight = np.where(names.digit_count[row] == 4, 0.3, 1).astype(np.float32)  # a year, or a platform's own
    yield row.astype(np.int32), names.number[row] + offset + len(names.vocabulary), weight


def _vectors(names: Names, affixes: Affixes | None) -> csr_matrix:
    row, term, value = map(np.concatenate, zip(*_terms(names, affixes), strict=True))
    uses = np.bincount(term)
    value *= (np.log((len(names) + 1) / (uses + 1)) + 1).astype(np.float32)[term]
    value /= np.sqrt(np.bincount(row, value * value)).astype(np.float32)[row]
    ordered = np.sort(uses[uses > 1])
    fitting = ordered[np.cumsum(ordered**2) <= max(FEWEST_PRODUCTS, PRODUCTS_PER_NAME * len(names))]
    is_used = (uses > 1) & (uses <= fitting.max(initial=0))
    column, is_kept = np.cumsum(is_used, dtype=np.int32) - 1, is_used[term]
    return csr_matrix((value[is_kept], (row[is_kept], column[term[is_kept]])), (len(names), max(1, is_used.sum())))
