"""The benchmark's six synthetic networks. The paper gives only their sizes; docs/simulation.md has these recipes."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from layercrawl.arrays import Floats, Ints, distinct, ends, pair_ids
from layercrawl.draws import draw
from layercrawl.simulation.compiled import kernel, uniform
from layercrawl.simulation.networks import Network

Edges = tuple[Ints, Ints]
LINKS = 10  # of a new node, and to each side of the ring
REWIRED, MIXING = 0.1, 0.2
FEWEST_NODES = 100


def _power_law(low: float, high: float, exponent: float, size: int, chance: Generator) -> Ints:
    shares = chance.random(size)
    if exponent == 1:
        return np.asarray(low * (high / low) ** shares).astype(np.int64)
    first, last = low ** (1 - exponent), high ** (1 - exponent)
    return np.asarray((first + shares * (last - first)) ** (1 / (1 - exponent))).astype(np.int64)


@kernel
def _attach(stubs: Ints, filled: int, size: int, chance: Ints) -> None:
    for node in range(LINKS + 1, size):
        start = filled
        while filled < start + 2 * LINKS:
            other, is_new = stubs[int(uniform(chance) * start)], True
            for at in range(start + 1, filled, 2):
                is_new &= stubs[at] != other
            if is_new:
                stubs[filled], stubs[filled + 1], filled = node, other, filled + 2


def _ba(size: int, chance: Generator) -> Edges:
    clique = np.column_stack(np.triu_indices(LINKS + 1, 1)).ravel()
    stubs = np.concatenate([clique, np.zeros(2 * LINKS * (size - LINKS - 1), np.int64)])
    _attach(stubs, len(clique), size, chance.integers(0, 2**62, 1, np.uint64))
    return stubs[::2], stubs[1::2]


def _sw(size: int, chance: Generator) -> Edges:
    near = np.repeat(np.arange(size), LINKS)
    far = (near + np.tile(np.arange(1, LINKS + 1), size)) % size
    return near, np.where(chance.random(len(far)) < REWIRED, chance.integers(0, size, len(far)), far)


def _directed_ba(size: int, chance: Generator) -> Edges:
    own = np.repeat(np.arange(size), _power_law(2, size / 20, 2.5, size, chance))
    others = chance.integers(0, size, (2, len(own)))
    return _with_some_back(np.concatenate([own, others[0]]), np.concatenate([others[1], own]), 0.5, chance)


def _directed_sw(size: int, chance: Generator) -> Edges:
    near, far = _sw(size, chance)
    is_flipped = chance.random(len(near)) < 0.5
    source, target = _with_some_back(far[is_flipped], near[is_flipped], 0.5, chance)
    return np.concatenate([near[~is_flipped], source]), np.concatenate([far[~is_flipped], target])


def _with_some_back(source: Ints, target: Ints, share: float, chance: Generator) -> Edges:
    is_mutual = chance.random(len(source)) < share
    return np.concatenate([source, target[is_mutual]]), np.concatenate([target, source[is_mutual]])


@kernel
def _seat(seats: Ints, allowed: Ints, draws: Floats) -> None:
    """Shuffles the seats, so that the n-th comes from among the first `allowed[n]`."""
    for at in range(len(seats)):
        other = at + int(draws[at] * max(1, allowed[at] - at))
        seats[at], seats[other] = seats[other], seats[at]


def _communities(least_degree: int, size: int, chance: Generator) -> tuple[Ints, Ints, Ints, Ints]:
    """Each node's degree inside its community and outside it, and its community; and the communities' sizes."""
    sizes = _power_law(20, min(1001, size / 2), 1, size // 20 + 1, chance)
    sizes = -np.sort(-np.diff(np.minimum(np.cumsum(sizes), size), prepend=0))
    degree = _power_law(least_degree, min(201, size / 4), 2, size, chance)
    inside = ((1 - MIXING) * degree + chance.random(size)).astype(np.int64)
    seats, order = np.repeat(np.arange(len(sizes)), sizes), np.argsort(-inside, kind="stable")
    _seat(seats, np.searchsorted(-sizes[seats], -inside[order]), chance.random(size))
    community = np.empty(size, np.int64)
    community[order] = seats
    return inside, degree - inside, community, sizes


def _lfr(size: int, chance: Generator) -> Edges:
    inside, outside, community, _ = _communities(5, size, chance)
    pairs = np.zeros(0, np.int64)
    for _round in range(4):  # each tries again with the stubs that loops and repeats have lost
        stubs = np.repeat(np.arange(size), inside - np.bincount(np.concatenate(ends(pairs)), minlength=size))
        stubs = stubs[np.argsort(community[stubs] + chance.random(len(stubs)))]
        one, other = stubs[: len(stubs) - 1 : 2], stubs[1::2]
        fits = (one != other) & (community[one] == community[other])
        pairs = distinct(np.concatenate([pairs, pair_ids(one[fits], other[fits])]))
    stubs = chance.permutation(np.repeat(np.arange(size), outside))
    source, target = ends(pairs)
    return np.concatenate([source, stubs[: len(stubs) - 1 : 2]]), np.concatenate([target, stubs[1::2]])


def _directed_lfr(size: int, chance: Generator) -> Edges:
    inside, outside, community, sizes = _communities(6, size, chance)
    members, first = np.argsort(community, kind="stable"), np.cumsum(sizes) - sizes
    arcs = np.zeros(0, np.int64)  # each is its target times the size, plus its source
    for _round in range(4):  # as in _lfr
        near = np.repeat(np.arange(size), inside - np.bincount(arcs // size, minlength=size))
        sources = members[first[community[near]] + chance.integers(0, sizes[community[near]])]
        arcs = distinct(np.concatenate([arcs, (near * size + sources)[sources != near]]))
    far = np.repeat(np.arange(size), outside)
    return np.concatenate([arcs % size, chance.integers(0, size, len(far))]), np.concatenate([arcs // size, far])


TOPOLOGIES: dict[str, Callable[[int, Generator], Edges]] = {
    "LFR": _lfr,
    "BA": _ba,
    "SW": _sw,
    "dLFR": _directed_lfr,
    "dBA": _directed_ba,
    "dSW": _directed_sw,
}


def generate(name: str, size: int, seed: int) -> Network:
    edges = TOPOLOGIES[name](size, np.random.default_rng([seed, draw(name)]))
    return Network(size, *edges, is_directed=name.startswith("d"), seed=seed)
