"""How well the first so many accounts of a crawl show the whole network. Their edges are the sample."""

import math

import numpy as np

from layercrawl.arrays import Floats, Ints
from layercrawl.simulation.compiled import FLAG_BITS, LOW, OTHER_IN, OTHER_OUT, OWN_IN, OWN_OUT, kernel
from layercrawl.simulation.networks import Lists, Network

KS = ("ks", "ks_in", "ks_out")
MEASURES = (*KS, "centrality", "assortative", "disassortative", "reciprocity", "edges", "accounts", "calls")
WEIGHTED_KS = slice(len(MEASURES), len(MEASURES) + 3)  # follow the measures: the same by the paper's RWRW
AHEAD = 16  # nodes; and entries in a line of the cache
FETCHED = 4  # beside a node's two labels
CODES = 4 * 8 << FLAG_BITS  # an entry's code is its owner's labels, the neighbour's state, and its flags


def _gains() -> tuple[Ints, Ints, Ints]:
    """By an entry's code: whether reading it adds the edge out, the edge in, and a mutual pair."""
    code = np.arange(CODES)
    is_read = code >> FLAG_BITS & FETCHED > 0
    had_out, had_in = is_read & (code & OTHER_OUT > 0), is_read & (code & OTHER_IN > 0)
    out, in_ = (code & OWN_OUT > 0) & ~had_out, (code & OWN_IN > 0) & ~had_in
    return out.astype(np.int64), in_.astype(np.int64), ((out | had_out) & (in_ | had_in) & (out | in_)).astype(np.int64)


_OUT, _IN, _MUTUAL = _gains()


class Judge:
    def __init__(self, network: Network) -> None:
        self._network, self._degree = network, network.degree.astype(np.int32)
        degrees = (network.degree, network.in_degree, network.out_degree)
        counts = np.array([np.bincount(each, minlength=network.degree.max() + 1) for each in degrees], float)
        counts[:, 0] = 0
        self._cumulative = counts.cumsum(axis=1) / counts.sum(axis=1, keepdims=True)
        self._truth = np.zeros(3)
        whole = self.prefixes(
            network.lists(False), np.arange(network.size, dtype=np.int32), np.array([network.size]), signed=True
        )
        self._truth = whole[0, 4:7]

    @property
    def truth(self) -> dict[str, float]:
        return dict(zip(MEASURES[4:7], self._truth.tolist(), strict=True))

    def prefixes(self, lists: Lists, order: Ints, counts: Ints, *, signed: bool = False) -> Floats:
        """A row of the MEASURES and WEIGHTED_KS for each count. `calls` is left to the caller."""
        stops, row_of = np.unique(counts, return_inverse=True)
        rows, seen = np.zeros((len(stops), WEIGHTED_KS.stop)), np.zeros((len(stops), CODES), np.int64)
        change = _OUT << 32 | _IN  # to the neighbour's in-degree and out-degree, which share a number
        _observe(*lists, order, stops, self._network.labels.copy(), change, self._degree, self._cumulative, rows, seen)
        edges = seen @ (_OUT + _IN)
        found = [
            self._assortativity(seen, 0),
            self._assortativity(seen, 1),
            2 * (seen @ _MUTUAL) / np.maximum(edges, 1),
        ]
        errors = np.column_stack(found) - self._truth
        rows[:, 4:7], rows[:, 7], rows[:, 8] = errors if signed else np.abs(errors), edges, stops
        return rows[row_of]

    def _assortativity(self, seen: Ints, bit: int) -> Floats:
        """Newman's coefficient, or 0 where it is undefined."""
        code = np.arange(CODES)
        own, other = code >> FLAG_BITS + 3 + bit & 1, code >> FLAG_BITS + bit & 1
        edges = np.maximum(seen @ (_OUT + _IN), 1)
        alike = seen @ ((_OUT + _IN) * (own == other)) / edges
        sources, targets = seen @ (_OUT * own + _IN * other) / edges, seen @ (_OUT * other + _IN * own) / edges
        if not self._network.is_directed:
            sources = targets = (sources + targets) / 2
        by_chance = sources * targets + (1 - sources) * (1 - targets)
        return np.asarray(np.divide(alike - by_chance, 1 - by_chance, np.zeros(len(seen)), where=by_chance < 1 - 1e-12))

    def estimated_ks(self, lists: Lists, visits: Ints, *, by_neighbours: bool) -> float:
        """Of the degree distribution that `layercrawl estimate` gives for a walk on symmetric lists."""
        nodes, times = np.unique(visits, return_counts=True)
        lengths = np.diff(lists.starts)
        weights = times / np.maximum(lengths[nodes], 1)
        if by_neighbours:
            sizes = lengths[nodes]
            places = np.repeat(lists.starts[nodes] - np.cumsum(sizes) + sizes, sizes) + np.arange(sizes.sum())
            nodes = lists.entries[places] >> FLAG_BITS
            weights = np.repeat(weights, sizes) / lengths[nodes]
        shares = np.bincount(self._degree[nodes], weights, self._cumulative.shape[1])[1:]
        return float(np.abs(shares.cumsum() / shares.sum() - self._cumulative[0, 1:]).max()) if shares.any() else 1.0


@kernel
def _observe(
    starts: Ints,
    entries: Ints,
    order: Ints,
    stops: Ints,
    state: Ints,
    change: Ints,
    degree: Ints,
    cumulative: Floats,
    rows: Floats,
    seen: Ints,
) -> None:
    observed = np.zeros(len(state), np.int64)
    known, degrees = np.empty(len(state), np.uint32), np.empty(len(state), np.uint32)  # nodes, and their true degrees
    codes, true = np.zeros(CODES, np.int64), np.zeros(cumulative.shape[1], np.int64)
    fetched, size, ignored = 0, 0, np.zeros(1, np.int64)
    for stop in range(len(stops)):
        before = size
        for place in range(fetched, stops[stop]):
            if not place % AHEAD:
                _read_ahead(starts, entries, order[place + AHEAD : place + 2 * AHEAD], ignored)
            node = order[place]
            own, gained = np.int64(state[node]) << FLAG_BITS + 3, 0
            for at in range(starts[node], starts[node + 1]):
                entry = entries[np.uint32(at)]
                other = np.uint32(entry >> FLAG_BITS)
                code = np.uint32(own | state[other] << FLAG_BITS | entry & 15)
                codes[code] += 1
                if not observed[other]:
                    known[size], size = other, size + 1
                observed[other] += change[code]
                gained += change[code]
            if gained and not observed[node]:
                known[size], size = node, size + 1
            observed[node] += gained >> 32 | (gained & LOW) << 32
            state[node] |= FETCHED
        fetched = stops[stop]
        for each in range(CODES):
            seen[stop, each] = codes[each]
        for at in range(before, size):
            degrees[at] = degree[known[at]]
            true[degrees[at]] += 1
        _judge_degrees(observed, known[:size], degrees, true, cumulative, rows[stop])


@kernel
def _read_ahead(starts: Ints, entries: Ints, nodes: Ints, total: Ints) -> None:
    """Brings several lists into the processor's cache at once. Waiting for each in turn takes a third of the time."""
    for node in nodes:
        for at in range(starts[node + 1] - 1, starts[node] - 1, -AHEAD):
            total[0] += entries[at] + entries[starts[node]]


@kernel
def _judge_degrees(observed: Ints, known: Ints, degrees: Ints, true: Ints, cumulative: Floats, row: Floats) -> None:
    """Ranks and distributions come from histograms, with no sorting. `true` is that of the known nodes' degrees."""
    counts = np.zeros((3, len(true)), np.int64)  # observed in all, in and out
    true_ranks, ranks = np.empty(len(true)), np.empty(len(true))
    sums = np.zeros(len(true))  # of the true ranks, by observed degree
    true_spread = _rank(true, len(known), true_ranks)
    for at, node in enumerate(known):
        in_, out = np.uint32(observed[node] >> 32), np.uint32(observed[node] & LOW)
        counts[0, in_ + out] += 1
        counts[1, in_] += 1
        counts[2, out] += 1
        sums[in_ + out] += true_ranks[degrees[at]]
    for which in range(3):
        row[which], row[len(MEASURES) + which] = _gaps(counts[which], cumulative[which])
    spreads, product = true_spread * _rank(counts[0], len(known), ranks), 0.0
    for value in range(len(true)):
        product += ranks[value] * sums[value]
    row[3] = product / math.sqrt(spreads) if spreads > 0 else 0


@kernel
def _rank(counts: Ints, size: int, ranks: Floats) -> float:
    """Fills in each value's rank less the mean rank, and returns the sum of the squares over the nodes."""
    below, spread = 0, 0.0
    for value in range(len(counts)):
        ranks[value] = below + (counts[value] - size) / 2
        spread += counts[value] * ranks[value] ** 2
        below += counts[value]
    return spread


@kernel
def _gaps(counts: Ints, cumulative: Floats) -> tuple[float, float]:
    """The KS distance, and the same with each count weighted by one over its value."""
    total, weighted_total = 0, 0.0
    for value in range(1, len(counts)):
        if counts[value]:
            total, weighted_total = total + counts[value], weighted_total + counts[value] / value
    if not total:
        return 1.0, 1.0
    share, weighted, gap, weighted_gap = 0.0, 0.0, 0.0, 0.0
    for value in range(1, len(counts)):
        if counts[value]:
            share, weighted = share + counts[value] / total, weighted + counts[value] / value / weighted_total
        gap = max(gap, abs(share - cumulative[value]))
        weighted_gap = max(weighted_gap, abs(weighted - cumulative[value]))
    return gap, weighted_gap
