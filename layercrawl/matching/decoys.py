"""Fits the name scores to the list at hand, with no labels.

Two accounts on one platform are nearly always different actors', so their pairs show what a false match looks like
here. Where pairs across platforms are r times as frequent among clear non-matches, a pair with odds o is across
platforms with odds r(1 + o). The weights move, within a prior, until that fits.
"""

import numpy as np
from scipy.sparse import csr_matrix

from layercrawl.arrays import Bools, Floats, Ints, chance, softplus
from layercrawl.matching.names import MOST_WORDS

CLEARLY_FALSE = -2.5  # log odds
# How far a weight may be expected to move: of a standardised feature, the constant and the score itself.
LEEWAY, LEEWAY_OF_CONSTANT, LEEWAY_OF_SCORE = 0.1, 0.3, 0.05
LEEWAY_OF_PARTICULARS = np.repeat(np.array([0.5, 0.25, 0.6], np.float32), (2 * MOST_WORDS, 2 * MOST_WORDS, 1))
FEWEST_PAIRS = 3
STEPS = 12
MOST_FOR_CURVATURE = 100_000


def shifts(scores: Floats, features: Floats, particulars: Ints, is_across: Bools) -> Floats:
    """What to add to each score."""
    is_false = scores < CLEARLY_FALSE
    if not is_across.any() or is_across.all():
        return np.zeros_like(scores)
    ratio = np.float32(np.log((np.sum(is_false & is_across) + 5) / (np.sum(is_false & ~is_across) + 2)))
    dense = np.empty((len(scores), features.shape[1] + 2), np.float32)
    dense[:, :-2], dense[:, -2], dense[:, -1] = features, LEEWAY_OF_CONSTANT, scores * LEEWAY_OF_SCORE
    sample = dense[:: 1 + len(dense) // MOST_FOR_CURVATURE, :-2]
    mean, spread = sample.mean(axis=0), sample.std(axis=0) + 0.05
    dense[:, :-2] -= mean
    dense[:, :-2] *= LEEWAY / spread
    sparse = _indicators(particulars)
    squared = sparse.multiply(sparse).T.tocsr()
    weights, own_weights = np.zeros(dense.shape[1], np.float32), np.zeros(sparse.shape[1], np.float32)
    shift = np.zeros_like(scores)
    for step in range(STEPS):
        for is_dense in (True, False):
            is_true, expected = chance(scores + shift), chance(ratio + softplus(scores + shift))
            error = (expected - is_across) * is_true
            curvature = np.maximum(expected * (1 - expected) * is_true**2, np.abs(error) * (1 - is_true))
            if is_dense:
                if step % 4 == 0:
                    every = 1 + len(dense) // MOST_FOR_CURVATURE
                    hessian = (dense[::every].T * curvature[::every]) @ dense[::every] * every + np.eye(len(weights))
                change = np.linalg.solve(hessian, error @ dense + weights).astype(np.float32)
                weights -= change
                shift -= dense @ change
            else:
                change = (error @ sparse + own_weights) / (3 * (squared @ curvature) + 1)
                own_weights -= change
                shift -= sparse @ change
    return shift


def _indicators(particulars: Ints) -> csr_matrix:
    row, column = np.nonzero(particulars)
    found = particulars[row, column]
    is_used = np.bincount(found, minlength=1) >= FEWEST_PAIRS
    is_kept, place = is_used[found], np.cumsum(is_used, dtype=np.int32) - 1
    cells = LEEWAY_OF_PARTICULARS[column[is_kept]], (row[is_kept], place[found[is_kept]])
    return csr_matrix(cells, (len(particulars), max(1, is_used.sum())))
