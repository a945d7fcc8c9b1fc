"""Pairs of numbers, and groups among them, as numpy holds them."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[Any]  # of whichever width
Floats = NDArray[Any]
Bools = NDArray[np.bool_]

CHUNK = 4096  # pairs whose working arrays fit the processor's cache


def pair_ids(one: Ints, other: Ints) -> Ints:
    """One number for each pair, whichever way round it is."""
    return np.asarray(np.minimum(one, other).astype(np.int64) << 32 | np.maximum(one, other))


def ends(pairs: Ints) -> tuple[Ints, Ints]:
    return (pairs >> 32).astype(np.int32), (pairs & 0xFFFFFFFF).astype(np.int32)


def distinct(values: Ints) -> Ints:
    ordered = np.sort(values)  # several times as quick as np.unique
    return ordered[starts_group(ordered)]


def starts_group(ordered: Ints) -> Bools:
    return np.concatenate([np.ones(min(1, len(ordered)), bool), ordered[1:] != ordered[:-1]])


def numbered(values: list[Any]) -> tuple[Ints, list[Any]]:
    """Each value's place among the distinct ones, and those."""
    places = {value: place for place, value in enumerate(dict.fromkeys(values))}
    return np.fromiter(map(places.__getitem__, values), np.int32, len(values)), list(places)


def best_of_others(groups: Ints, values: Floats, floor: float) -> Floats:
    """For each value, the highest other one in its group."""
    best = np.full(groups.max(initial=0) + 1, floor, values.dtype)
    np.maximum.at(best, groups, values)
    is_best = values == best[groups]
    second = np.where(np.bincount(groups[is_best], minlength=len(best)) > 1, best, floor).astype(values.dtype)
    np.maximum.at(second, groups[~is_best], values[~is_best])
    return np.where(is_best, second[groups], best[groups])


def chance(log_odds: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-np.clip(log_odds, -30, 30))))


def softplus(values: Floats) -> Floats:
    return np.maximum(values, 0) + np.log1p(np.exp(-np.abs(values)))  # np.logaddexp takes five times as long


def chunks(size: int) -> Iterator[slice]:
    return (slice(start, start + CHUNK) for start in range(0, size, CHUNK))


def first_of_each(groups: Ints, values: Floats) -> Ints:
    """The place of each group's highest value, in the groups' order."""
    order = np.lexsort((-values, groups))
    return order[starts_group(groups[order])]
