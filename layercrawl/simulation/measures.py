"""How well the first so many accounts of a crawl show the whole network. Their edges are the sample."""

import math

import numpy as np

from layercrawl.arrays import Floats, Ints
from layercrawl.simulation.compiled import FLAG_BITS, LOW, OTHER_IN, OTHER_OUT, OWN_IN, OWN_OUT, kernel
from layercrawl.simulation.networks import Lists, Network

KS = ("ks", "ks_in", "ks_out")
MEASURES = (*KS, "centrality", "assortative", "disassortative", "reciprocity", "edges", "accounts", "calls")
WEIGHTED_KS = slice(len(MEASURES), len(MEASURES) + 3)  # follow the measures: the same by the paper's RWRW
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
    observed, known, codes = (
        np.zeros(len(state), np.int64),
        np.zeros(len(state) + 1, np.int32),
        np.zeros(CODES, np.int64),
    )
    fetched, size = 0, 0
    for stop in range(len(stops)):
        for node in order[fetched : stops[stop]]:
            own, gained = np.int64(state[node]) << FLAG_BITS + 3, 0
            for at in range(starts[node], starts[node + 1]):
                entry = entries[np.uint32(at)]
                other = np.uint32(entry >> FLAG_BITS)
                code = np.uint32(own | state[other] << FLAG_BITS | entry & 15)
                codes[code] += 1
                known[size] = other
                size += observed[other] == 0
                observed[other] += change[code]
                gained += change[code]
            known[size] = node
            size += observed[node] == 0 and gained > 0
            observed[node] += gained >> 32 | (gained & LOW) << 32
            state[node] |= FETCHED
        fetched = stops[stop]
        for each in range(CODES):
            seen[stop, each] = codes[each]
        _judge_degrees(observed, known[:size], degree, cumulative, rows[stop])


@kernel
def _judge_degrees(observed: Ints, known: Ints, degree: Ints, cumulative: Floats, row: Floats) -> None:
    """Ranks and distributions come from histograms, with no sorting."""
    counts = np.zeros((4, cumulative.shape[1]), np.int64)  # observed in all, in and out; and true
    for node in known:
        in_, out = np.uint32(observed[np.uint32(node)] >> 32), np.uint32(observed[np.uint32(node)] & LOW)
        counts[0, in_ + out] += 1
        counts[1, in_] += 1
        counts[2, out] += 1
        counts[3, np.uint32(degree[np.uint32(node)])] += 1
    for which in range(6):
        total, so_far, gap = 0.0, 0.0, 0.0
        for value in range(1, counts.shape[1]):
            total += counts[which % 3, value] / (value if which > 2 else 1)
        for value in range(1, counts.shape[1] if total else 0):
            so_far += counts[which % 3, value] / (value if which > 2 else 1)
            gap = max(gap, abs(so_far / total - cumulative[which % 3, value]))
        row[which if which < 3 else len(MEASURES) + which - 3] = gap if total else 1
    ranks, spreads, product = np.zeros((2, counts.shape[1])), np.zeros(2), 0.0
    for which in range(2):
        below = 0
        for value in range(counts.shape[1]):
            ranks[which, value] = below + (counts[3 * which, value] - len(known)) / 2  # less their mean
            spreads[which] += counts[3 * which, value] * ranks[which, value] ** 2
            below += counts[3 * which, value]
    for node in known:
        both = observed[np.uint32(node)]
        product += ranks[0, np.uint32((both >> 32) + (both & LOW))] * ranks[1, np.uint32(degree[np.uint32(node)])]
    row[3] = product / math.sqrt(spreads[0] * spreads[1]) if spreads[0] * spreads[1] > 0 else 0
