"""A network that is crawled in simulation, and its lists as an API would give them."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from layercrawl import tables
from layercrawl.arrays import Ints, distinct, ends, numbered, pair_ids, starts_group
from layercrawl.connectors.edgelist_file import find_layout, read_edges
from layercrawl.connectors.graphml import is_graphml, read_graphml
from layercrawl.cost import WHOLE_LIST, Policy
from layercrawl.errors import ConfigError
from layercrawl.simulation.compiled import FLAG_BITS, OTHER_IN, OTHER_OUT, OWN_IN, OWN_OUT, kernel


class Lists(NamedTuple):
    """Node v's neighbours are entries[starts[v]:starts[v + 1]], in order, each shifted left past its flags."""

    starts: Ints
    entries: Ints


class Network:
    def __init__(self, size: int, source: Ints, target: Ints, *, is_directed: bool, seed: int = 0) -> None:
        """Loops and repeats are dropped. `seed` orders the lists, and draws the attributes."""
        source, target = source[source != target], target[source != target]
        pairs = source.astype(np.int64) << 32 | target if is_directed else pair_ids(source, target)
        self.source, self.target = ends(distinct(pairs))
        self.size, self.is_directed, self._seed = size, is_directed, seed
        self.out_degree, self.in_degree = (np.bincount(each, minlength=size) for each in (self.source, self.target))
        self.degree = self.out_degree + self.in_degree
        self._lists: dict[tuple[bool, int], Lists] = {}

    def lengths(self, both_lists: bool) -> list[Ints]:
        return [self.out_degree, self.in_degree][: 1 + both_lists] if self.is_directed else [self.degree]

    def calls(self, policy: Policy, both_lists: bool, max_pages: int | None = None) -> Ints:
        """For each node."""
        pages = (np.minimum(policy.calls_for(each), max_pages or WHOLE_LIST) for each in self.lengths(both_lists))
        return np.asarray(sum(pages) + policy.further_calls, np.int32)

    def cut_at(self, longest: int, both_lists: bool) -> int:
        """The same number for all limits that cut no list."""
        return longest if any(each.max() > longest for each in self.lengths(both_lists)) else WHOLE_LIST

    def lists(self, both_lists: bool, longest: int = WHOLE_LIST) -> Lists:
        key = (both_lists or not self.is_directed, self.cut_at(longest, both_lists))
        if key not in self._lists:
            self._lists[key] = self._read(*key)
        return self._lists[key]

    @cached_property
    def labels(self) -> Ints:
        """Bit 0 is the assortative attribute, and bit 1 the disassortative one."""
        chance, (starts, other, _) = np.random.default_rng([self._seed, 1]), self._pairs
        bits = [chance.integers(0, 2, self.size, np.uint8) for _ in range(2)]
        for follows_majority, own in zip((True, False), bits, strict=True):
            _settle(own, chance.permutation(self.size), starts, other, follows_majority)
        return np.asarray(bits[0] | bits[1] << 1)

    @cached_property
    def _pairs(self) -> tuple[Ints, Ints, Ints]:
        """Each node's distinct neighbours either way, and where among them each edge's two ends stand."""
        both = np.concatenate([self.source, self.target]).astype(np.int64) << 32
        both |= np.concatenate([self.target, self.source])
        order = np.argsort(both).astype(np.int32)
        both = both[order]
        is_first, slots = starts_group(both), np.empty(len(both), np.int32)
        slots[order] = np.cumsum(is_first, dtype=np.int32) - 1
        own, other = ends(both[is_first])
        return np.searchsorted(own, np.arange(self.size + 1)), other, slots.reshape(2, -1)

    @cached_property
    def _ranks(self) -> Ints:
        """Each edge's place in its source's list, and in its target's."""
        owners = np.concatenate([self.source, self.target + np.int32(self.size * self.is_directed)])
        order = np.random.default_rng([self._seed, 2]).permutation(np.arange(len(owners), dtype=np.int32))
        return np.asarray(_places(owners, order, 2 * self.size)).reshape(2, -1)

    def _read(self, both_lists: bool, longest: int) -> Lists:
        starts, other, (forward, back) = self._pairs
        by_source, by_target = self._ranks < longest if longest < WHOLE_LIST else (slice(None), slice(None))
        flags = np.zeros(len(other), np.uint8)
        flags[forward[by_source]] |= OWN_OUT
        flags[back[by_source]] |= OTHER_IN
        if both_lists:
            flags[back[by_target]] |= OWN_IN
            flags[forward[by_target]] |= OTHER_OUT
        is_listed = flags & (OWN_OUT | OWN_IN) > 0
        before = np.concatenate([np.zeros(1, np.int32), np.cumsum(is_listed, dtype=np.int32)])
        return Lists(before[starts], (other << FLAG_BITS | flags)[is_listed])


@kernel
def _settle(bits: Ints, order: Ints, starts: Ints, other: Ints, follows_majority: bool) -> None:
    for node in order:
        lead = 0
        for at in range(starts[node], starts[node + 1]):
            lead += 1 if bits[other[at]] else -1
        if lead:
            bits[node] = (lead > 0) == follows_majority


@kernel
def _places(owners: Ints, order: Ints, size: int) -> Ints:
    filled, places = np.zeros(size, np.int32), np.zeros(len(owners), np.int32)
    for at in order:
        places[at] = filled[owners[at]]
        filled[owners[at]] += 1
    return places


def of_pairs(pairs: Iterable[tuple[str, str]], *, is_directed: bool, seed: int = 0) -> tuple[Network, list[str]]:
    """Also returns each node's name."""
    numbers, names = numbered([name for pair in pairs for name in pair])
    return Network(len(names), numbers[::2], numbers[1::2], is_directed=is_directed, seed=seed), names


def read_network(path: Path, *, undirected: bool, seed: int) -> Network:
    if is_graphml(path):
        with tables.open_bytes(path) as file:
            undirected |= b'edgedefault="undirected"' in file.read(2**20)
        rows = read_graphml(path, lambda _: None, lambda *_: None, lambda _: None, keeps_prefixes=True)
    else:
        rows = read_edges(
            path, find_layout(path, None), lambda layer: layer, lambda *fault: tables.refuse(path, *fault)
        )
    pairs = (
        (source, f"{about.target_layer}:{target}" if about.target_layer else target) for source, target, about in rows
    )
    network = of_pairs(pairs, is_directed=not undirected, seed=seed)[0]
    if not len(network.source):
        raise ConfigError(f"{path}: this file holds no edge between two accounts.")
    return network
