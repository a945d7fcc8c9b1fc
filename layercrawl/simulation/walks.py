"""The samplers that move from account to account. As in traversals.py, each fills `order` and returns its length.

They jump to a random one of `pool`.
"""

import numpy as np

from layercrawl.arrays import Ints
from layercrawl.simulation.compiled import FLAG_BITS, LOW, kernel, mixed, put_smallest_first, uniform

PLAIN, METROPOLIS, NON_BACKTRACKING = range(3)
MOST_IDLE_SWEEPS = 1000


@kernel
def _pay(node: int, order: Ints, count: int, is_fetched: Ints) -> int:
    if is_fetched[node] or count == len(order):
        return count
    order[count], is_fetched[node] = node, True
    return count + 1


@kernel
def walk(
    starts: Ints,
    entries: Ints,
    order: Ints,
    seeds: int,
    pool: Ints,
    chance: Ints,
    rule: int,
    p_jump: float,
    trap_cap: int,
    visits: Ints,
    visits_before: Ints,
) -> int:
    """If `visits` has room, it gets them, and `visits_before[n]` how many there were before account n was fetched."""
    is_fetched, count = np.zeros(len(starts) - 1, np.bool_), 0
    for at in range(seeds):
        count = _pay(order[at], order, count, is_fetched)
    node, previous, misses, steps = np.int64(order[0]), np.int64(-1), 0, 0
    while misses < trap_cap and (count < len(order) or steps < len(visits)):
        first, degree = starts[node], starts[node + 1] - starts[node]
        is_jump = degree == 0 or (p_jump > 0 and uniform(chance) < p_jump)
        if is_jump:
            other = np.int64(pool[int(uniform(chance) * len(pool))])
        else:
            other = np.int64(entries[first + int(uniform(chance) * degree)] >> FLAG_BITS)
            if rule == NON_BACKTRACKING and other == previous and degree > 1:
                continue
        misses += 1
        if not is_fetched[other]:
            if count == len(order):
                break
            visits_before[count] = steps
            order[count], is_fetched[other], count, misses = other, True, count + 1, 0
        if is_jump or rule != METROPOLIS or uniform(chance) * (starts[other + 1] - starts[other]) < degree:
            previous, node = np.int64(-1) if is_jump else node, other
        if steps < len(visits):
            visits[steps], steps = node, steps + 1
    visits_before[count] = steps
    return count


@kernel
def _entry_of(starts: Ints, entries: Ints, node: int, other: int) -> int:
    low, high = starts[node], starts[node + 1]
    while low < high:
        middle = (low + high) // 2
        if entries[middle] >> FLAG_BITS < other:
            low = middle + 1
        else:
            high = middle
    return int(low) if low < starts[node + 1] and entries[low] >> FLAG_BITS == other else -1


@kernel
def rank_degree(
    starts: Ints,
    entries: Ints,
    draws: Ints,
    rounds: Ints,
    order: Ints,
    seeds: int,
    pool: Ints,
    chance: Ints,
    walkers: int,
    rho: float,
) -> int:
    size = len(draws)
    is_fetched, is_used, used = np.zeros(size, np.bool_), np.zeros(len(entries), np.bool_), np.zeros(size, np.int32)
    positions, moved_in = np.empty(size + walkers, np.int64), np.zeros(size, np.int32)
    keys, moves = np.empty(size, np.int64), np.empty(len(entries), np.int64)
    count, walking, sweep, idle = 0, 0, 0, 0
    for at in range(seeds):
        count = _pay(order[at], order, count, is_fetched)
        positions[min(at, walkers - 1)], walking = order[at], min(at + 1, walkers)
    while count < len(order) and idle < MOST_IDLE_SWEEPS:
        sweep, before, moved = sweep + 1, count, 0
        for node in positions[:walking]:
            count, found = _pay(node, order, count, is_fetched), 0
            for at in range(starts[node], starts[node + 1]):
                if not is_used[at]:
                    other = entries[at] >> FLAG_BITS
                    count = _pay(other, order, count, is_fetched)
                    residual = min(starts[other + 1] - starts[other] - used[other], 2**20)
                    keys[found] = (-residual << 10 | mixed(rounds[sweep % len(rounds)], draws[other]) >> 21) << 32 | at
                    found += 1
            wanted = min(found, max(1, int(rho * found + 1e-9)))
            put_smallest_first(keys, found, wanted)
            for at in range(wanted):
                moves[moved], moved = node << 32 | keys[at] & LOW, moved + 1
        walking = 0
        for move in moves[:moved]:
            node, at = move >> 32, move & LOW
            other = entries[at] >> FLAG_BITS
            if not is_used[at]:
                is_used[at] = True
                used[node] += 1
                back = _entry_of(starts, entries, other, node)
                if back >= 0:
                    is_used[back] = True
                    used[other] += 1
            if moved_in[other] != sweep:
                positions[walking], moved_in[other], walking = other, sweep, walking + 1
        for _ in range(0 if walking else walkers):
            positions[walking], walking = pool[int(uniform(chance) * len(pool))], walking + 1
        idle = 0 if count > before else idle + 1
    return count


@kernel
def _is_connected(starts: Ints, entries: Ints, members: Ints, place: Ints) -> bool:
    """Whichever way the edges run. `place` has each member's place plus 1, and 0 for all others."""
    leader, groups = np.empty(len(members), np.int64), len(members)
    for at in range(len(members)):
        leader[at] = at
    for own in range(len(members)):
        for at in range(starts[members[own]], starts[members[own] + 1]):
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


@kernel
def reservoir(starts: Ints, entries: Ints, order: Ints, count: int, chance: Ints, members: Ints, attempts: int) -> int:
    """`order` holds the `count` accounts that the first walk has fetched, and `members` the sample, which changes."""
    size = len(starts) - 1
    is_fetched, place, seen_in = np.zeros(size, np.bool_), np.zeros(size, np.int32), np.zeros(size, np.int32)
    for at in range(count):
        is_fetched[order[at]] = True
    for at in range(len(members)):
        place[members[at]] = at + 1
    outside = np.empty(size, np.int64)
    for attempt in range(1, attempts + 1):
        if uniform(chance) * (len(members) + attempt) >= len(members):
            continue
        found = 0
        for member in members:
            for at in range(starts[member], starts[member + 1]):
                other = entries[at] >> FLAG_BITS
                if not place[other] and seen_in[other] != attempt:
                    outside[found], seen_in[other], found = other, attempt, found + 1
        if not found or count == len(order):
            break
        newcomer, seat = outside[int(uniform(chance) * found)], int(uniform(chance) * len(members))
        leaver = members[seat]
        members[seat], place[leaver], place[newcomer] = newcomer, 0, seat + 1
        if _is_connected(starts, entries, members, place):
            count = _pay(newcomer, order, count, is_fetched)
        else:
            members[seat], place[leaver], place[newcomer] = leaver, seat + 1, 0
    return count
