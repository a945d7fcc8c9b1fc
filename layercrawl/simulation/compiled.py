"""What the compiled kernels share."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np

from layercrawl.arrays import Ints
from layercrawl.draws import PRIME

F = TypeVar("F", bound=Callable[..., Any])

# What reading a list shows of the edges between its owner and a neighbour; and what the neighbour's lists show.
OWN_OUT, OWN_IN, OTHER_OUT, OTHER_IN = 1, 2, 4, 8
FLAG_BITS = 4
LOW = 0xFFFFFFFF


def kernel(function: F, signature: str | None = None) -> F:
    """Compiled once for each installation, and run without Python's lock. numba stumbles over `:=` in loops."""
    return cast(F, numba.njit(signature, cache=True, nogil=True, error_model="numpy")(function))


def kernel_on_keys(function: F) -> F:
    """For an array and two numbers. With its types given, it is not compiled anew for each kind of number."""
    return kernel(function, "void(int64[::1], int64, int64)")


@kernel
def mixed(coefficients: Ints, draw: int) -> int:
    """An account's random number, as Cypher works it out (draws.py)."""
    value = np.uint64(coefficients[0])
    for power in range(1, 4):
        value = (value * np.uint64(draw) + np.uint64(coefficients[power])) % np.uint64(PRIME)
    return int(np.int64(value))


@kernel
def uniform(state: Ints) -> float:
    """The next number of a SplitMix64 stream."""
    state[0] += np.uint64(0x9E3779B97F4A7C15)
    value = (state[0] ^ state[0] >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    value = (value ^ value >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return float(np.int64((value ^ value >> np.uint64(31)) >> np.uint64(11))) / 2**53


@kernel
def draw_for_all(draws: Ints, order: Ints, chance: Ints) -> None:
    """Gives each node its draw, and fills `order` with a shuffle. numpy would take longer than most crawls do."""
    for at in range(len(draws)):
        draws[at] = int(uniform(chance) * PRIME)
    for at in range(len(order)):
        other = int(uniform(chance) * (at + 1))
        order[at] = order[other]
        order[other] = at


@kernel
def marked(order: Ints, seeds: int, size: int) -> Ints:
    """For each node, whether it is one of the seeds with which `order` starts."""
    is_seed = np.zeros(size, np.bool_)
    for at in range(seeds):
        is_seed[order[at]] = True
    return is_seed


@kernel_on_keys
def _sink(keys: Ints, at: int, size: int) -> None:
    key = keys[at]
    while 2 * at + 1 < size:
        child = 2 * at + 1
        child += child + 1 < size and keys[child + 1] > keys[child]
        if keys[child] <= key:
            break
        keys[at], at = keys[child], child
    keys[at] = key


@kernel_on_keys
def put_smallest_first(keys: Ints, size: int, wanted: int) -> None:
    """In order; the rest is lost. numba's own sort would take longer to compile than a plan takes to make."""
    for at in range(wanted // 2 - 1, -1, -1):
        _sink(keys, at, wanted)
    for at in range(wanted, size):
        if keys[at] < keys[0]:
            keys[0] = keys[at]
            _sink(keys, 0, wanted)
    for end in range(wanted - 1, 0, -1):
        keys[0], keys[end] = keys[end], keys[0]
        _sink(keys, 0, end)
