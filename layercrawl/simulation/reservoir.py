"""Neighbour reservoir sampling. As in traversals.py, it fills `order` and returns its length."""

import numpy as np

from layercrawl.arrays import Ints
from layercrawl.simulation.compiled import FLAG_BITS, kernel, marked, uniform
from layercrawl.simulation.walks import entry_of, pay


@kernel
def reservoir(
    starts: Ints,
    entries: Ints,
    order: Ints,
    seeds: int,
    pool: Ints,
    chance: Ints,
    members: Ints,
    trap_cap: int,
    attempts: int,
) -> tuple[int, int]:
    """`members` gets the sample. Also returns how many of its seats are taken."""
    size = len(starts) - 1
    is_fetched, place, seen_in = marked(order, seeds, size), np.zeros(size, np.int32), np.zeros(size, np.int32)
    count, seated, misses, node = seeds, 0, 0, order[0]
    while misses < trap_cap and (is_fetched[node] or count < len(order)):
        misses = misses + 1 if is_fetched[node] else 0
        count = pay(node, order, count, is_fetched)
        if not seated and starts[node] == starts[node + 1]:
            node = pool[int(uniform(chance) * len(pool))]
            continue
        if not place[node]:
            members[seated], place[node], seated = node, seated + 1, seated + 1
        if seated == len(members):
            break
        node = _step_either_way(starts, entries, node, order[:count], chance)
    outside = np.empty(size, np.int64)
    for attempt in range(1, attempts + 1 if seated == len(members) else 0):
        if uniform(chance) * (len(members) + attempt) >= len(members):
            continue
        found = 0
        for member in members:
            for at in range(starts[member], starts[member + 1]):
                other = entries[at] >> FLAG_BITS
                if not place[other] and seen_in[other] != attempt:
                    outside[found], seen_in[other], found = other, attempt, found + 1
        if not found:
            break
        newcomer, seat = outside[int(uniform(chance) * found)], int(uniform(chance) * len(members))
        if count == len(order) and not is_fetched[newcomer]:
            break
        leaver = members[seat]
        members[seat], place[leaver], place[newcomer] = newcomer, 0, seat + 1
        if _is_connected(starts, entries, members, place, seat):
            count = pay(newcomer, order, count, is_fetched)
        else:
            members[seat], place[leaver], place[newcomer] = leaver, seat + 1, 0
    return count, seated


@kernel
def _step_either_way(starts: Ints, entries: Ints, node: int, fetched: Ints, chance: Ints) -> int:
    """To any account in the node's list, or to a fetched one that lists it, all with the same chance."""
    degree = starts[node + 1] - starts[node]
    while True:
        at = int(uniform(chance) * (degree + len(fetched)))
        if at < degree:
            return int(entries[starts[node] + at] >> FLAG_BITS)
        other = fetched[at - degree]
        if entry_of(starts, entries, other, node) >= 0 and entry_of(starts, entries, node, other) < 0:
            return int(other)


@kernel
def _is_connected(starts: Ints, entries: Ints, members: Ints, place: Ints, newcomers_seat: int) -> bool:
    """Whichever way the edges run, but without the newcomer's list. `place` is a member's seat plus 1, else 0."""
    leader, groups = np.empty(len(members), np.int64), len(members)
    for at in range(len(members)):
        leader[at] = at
    for own in range(len(members)):
        for at in range(starts[members[own]], 0 if own == newcomers_seat else starts[members[own] + 1]):
            other = np.int64(place[entries[at] >> FLAG_BITS] - 1)
            if other >= 0:
                while leader[other] != other:
                    leader[other] = leader[leader[other]]
                    other = leader[other]
                root = own
                while leader[root] != root:
                    root = leader[root]
                leader[other], groups = root, groups - (root != other)
    return groups == 1
