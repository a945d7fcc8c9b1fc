"""The samplers that move from account to account. As in traversals.py, each fills `order` and returns its length.

They jump to a random one of `pool`.
"""

import numpy as np

from layercrawl.arrays import Ints
from layercrawl.sampling.ranking import MOST_IDLE_SWEEPS
from layercrawl.simulation.compiled import FLAG_BITS, LOW, kernel, marked, mixed, put_smallest_first, uniform

PLAIN, METROPOLIS, NON_BACKTRACKING = range(3)


@kernel
def pay(node: int, order: Ints, count: int, is_fetched: Ints) -> int:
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
    is_fetched, count = marked(order, seeds, len(starts) - 1), seeds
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
def entry_of(starts: Ints, entries: Ints, node: int, other: int) -> int:
    low, high = starts[node], starts[node + 1]
    while low < high:
        middle = (low + high) // 2
        if entries[middle] >> FLAG_BITS < other:
            low = middle + 1
        else:
            high = middle
    return int(low) if low < starts[node + 1] and entries[low] >> FLAG_BITS == other else -1


@kernel
def _pay_neighbours(listed: Ints, draws: Ints, order: Ints, count: int, is_fetched: Ints, keys: Ints) -> int:
    found = 0
    for entry in listed:
        if not is_fetched[entry >> FLAG_BITS]:
            keys[found], found = draws[entry >> FLAG_BITS] << 32 | entry >> FLAG_BITS, found + 1
    put_smallest_first(keys, found, found)
    for at in range(found):
        count = pay(keys[at] & LOW, order, count, is_fetched)
    return count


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
    is_fetched, is_used, used = marked(order, seeds, size), np.zeros(len(entries), np.bool_), np.zeros(size, np.int32)
    positions, moved_in = np.empty(size, np.int64), np.zeros(size, np.int32)
    keys, moves = np.empty(size, np.int64), np.empty(len(entries), np.int64)
    count, walking, sweep, idle = seeds, min(seeds, walkers), 0, 0
    for at in range(walking):
        positions[at] = order[at]
    while count < len(order) and idle < MOST_IDLE_SWEEPS:
        sweep, before, moved = sweep + 1, count, 0
        for node in positions[:walking]:
            count = pay(node, order, count, is_fetched)
            count = _pay_neighbours(entries[starts[node] : starts[node + 1]], draws, order, count, is_fetched, keys)
            found = 0
            for at in range(starts[node], starts[node + 1]):
                if not is_used[at]:
                    other = entries[at] >> FLAG_BITS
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
                back = entry_of(starts, entries, other, node)
                if back >= 0:
                    is_used[back] = True
                    used[other] += 1
            if moved_in[other] != sweep:
                positions[walking], moved_in[other], walking = other, sweep, walking + 1
        while not moved and walking < min(walkers, len(pool)):
            node = pool[int(uniform(chance) * len(pool))]
            if moved_in[node] != sweep:
                positions[walking], moved_in[node], walking = node, sweep, walking + 1
        idle = 0 if moved or count > before else idle + 1
    return count
