"""The samplers that take each account once. Each fills `order` with those that it fetches, and returns how many.

`order` starts with the `seeds`. A crawl that dies goes on from the first of `restarts` that it has not seen.
"""

import math

import numpy as np

from layercrawl.arrays import Ints
from layercrawl.draws import PRIME
from layercrawl.simulation.compiled import FLAG_BITS, LOW, OWN_IN, OWN_OUT, kernel, marked, mixed, put_smallest_first

MUTUAL = OWN_OUT | OWN_IN


@kernel
def _restart(restarts: Ints, is_taken: Ints, at: int) -> int:
    while at < len(restarts) and is_taken[restarts[at]]:
        at += 1
    return at


@kernel
def _burns(tosses: Ints, draw: int, p_burn: float) -> bool:
    return p_burn >= 1 or mixed(tosses, draw) < p_burn * PRIME


@kernel
def queued(
    starts: Ints,
    entries: Ints,
    draws: Ints,
    rounds: Ints,
    order: Ints,
    seeds: int,
    restarts: Ints,
    tosses: Ints,
    p_burn: float,
) -> int:
    """Breadth-first search, and the paper's snowball and forest fire: each account's neighbours join one queue."""
    is_taken, keys, unburnt = marked(order, seeds, len(draws)), np.empty(len(draws), np.int64), np.empty_like(order)
    head, count, waiting, restart = 0, seeds, 0, 0
    while count < len(order):
        if head < count:
            node, head = order[head], head + 1
            if not _burns(tosses, draws[node], p_burn):
                unburnt[waiting], waiting = node, waiting + 1
                continue
        elif waiting:  # the fire is out
            node, waiting = unburnt[waiting - 1], waiting - 1
        else:
            restart = _restart(restarts, is_taken, restart)
            if restart == len(restarts):
                break
            order[count], is_taken[restarts[restart]], count = restarts[restart], True, count + 1
            continue
        found = 0
        for at in range(starts[node], starts[node + 1]):
            other = entries[at] >> FLAG_BITS
            if not is_taken[other]:
                is_taken[other], keys[found] = True, mixed(rounds[0], draws[other]) << 32 | other
                found += 1
        wanted = min(found, len(order) - count)
        put_smallest_first(keys, found, wanted)
        for at in range(wanted):
            order[count + at] = keys[at] & LOW
        count += wanted
    return count


@kernel
def hop_by_hop(
    starts: Ints, entries: Ints, draws: Ints, rounds: Ints, order: Ints, seeds: int, tosses: Ints, p_burn: float
) -> int:
    """The live snowball and forest fire: a hop takes all who burn at once, those found earliest first."""
    size = len(draws)
    is_taken, found_in = marked(order, seeds, size), np.zeros(size, np.int32)
    keys, ranks, unburnt = np.empty(size, np.int64), np.empty(size, np.int64), np.empty(len(order), np.int64)
    head, count, waiting, hop = 0, seeds, 0, 0
    while count < len(order):
        coefficients, hop, found, end = rounds[hop % len(rounds)], hop + 1, 0, count
        while head < end or (not found and waiting):
            if head < end:
                node, head = order[head], head + 1
                burns = _burns(tosses, draws[node], p_burn)
                unburnt[waiting] = hop << 32 | node
                waiting += not burns
            else:
                node, waiting = _rekindled(starts, entries, draws, coefficients, is_taken, unburnt, waiting)
                if node < 0:
                    continue
                burns = True
            for at in range(starts[node], starts[node + 1]):
                other = entries[at] >> FLAG_BITS
                found_in[other] = found_in[other] or hop
                if burns and not is_taken[other]:
                    is_taken[other], keys[found] = True, mixed(coefficients, draws[other]) << 32 | other
                    found += 1
        if not found:
            break
        wanted = min(found, len(order) - count)
        put_smallest_first(keys, found, found if p_burn < 1 else wanted)
        for at in range(found):
            ranks[at] = np.int64(found_in[keys[at] & LOW]) << 32 | at
        put_smallest_first(ranks, found, wanted if p_burn < 1 else 0)
        for at in range(wanted):
            order[count + at] = keys[ranks[at] & LOW] & LOW
        count += wanted
    return count


@kernel
def _rekindled(
    starts: Ints, entries: Ints, draws: Ints, coefficients: Ints, is_taken: Ints, unburnt: Ints, waiting: int
) -> tuple[int, int]:
    """One of the latest hop in `unburnt` that leads on, or -1; and how many remain once dead ends are dropped."""
    at, hop, best, least = waiting - 1, unburnt[waiting - 1] >> 32, -1, PRIME
    while at >= 0 and unburnt[at] >> 32 == hop:
        node = unburnt[at] & LOW
        key = mixed(coefficients, draws[node])
        if key < least:
            entry = starts[node]
            while entry < starts[node + 1] and is_taken[entries[entry] >> FLAG_BITS]:
                entry += 1
            if entry < starts[node + 1]:
                best, least = node, key
            else:
                unburnt[at], waiting = unburnt[waiting - 1], waiting - 1
        at -= 1
    return best, waiting


@kernel
def depth_first(starts: Ints, entries: Ints, draws: Ints, rounds: Ints, order: Ints, seeds: int, restarts: Ints) -> int:
    is_taken, path = marked(order, seeds, len(draws)), order.copy()
    count, depth, restart = seeds, seeds, 0
    while count < len(order):
        best, least = -1, PRIME
        if depth:
            node, coefficients = path[depth - 1], rounds[(count - seeds) % len(rounds)]
            for at in range(starts[node], starts[node + 1]):
                # Cypher takes the least of -log(draw), which is the greatest draw.
                other = entries[at] >> FLAG_BITS
                key = PRIME if is_taken[other] else -mixed(coefficients, draws[other])
                if key < least:
                    best, least = other, key
        else:
            restart = _restart(restarts, is_taken, restart)
            if restart == len(restarts):
                break
            best = restarts[restart]
        if best < 0:
            depth -= 1
        else:
            order[count], path[depth], is_taken[best] = best, best, True
            count, depth = count + 1, depth + 1
    return count


@kernel
def top_degree(
    starts: Ints, entries: Ints, draws: Ints, rounds: Ints, order: Ints, seeds: int, restarts: Ints, k: int
) -> int:
    """The candidates of each score form a chain, so that raising a score moves one link."""
    size = len(draws)
    is_taken, keys, score = marked(order, seeds, size), np.empty(size, np.int64), np.zeros(size, np.int32)
    after, before = np.empty(2 * size + 1, np.int32), np.empty(2 * size + 1, np.int32)  # a chain's head is size + score
    for link in range(2 * size + 1):
        after[link] = before[link] = link
    head, count, top, number, restart = 0, seeds, 0, 0, 0
    while count < len(order):
        for place in range(head, count):
            for at in range(starts[order[place]], starts[order[place] + 1]):
                other = entries[at] >> FLAG_BITS
                if not is_taken[other]:
                    after[before[other]], before[after[other]] = after[other], before[other]
                    score[other] += 1
                    chain, top = size + score[other], max(top, score[other])
                    after[other], before[other] = after[chain], chain
                    before[after[chain]] = other
                    after[chain] = other
        head, end = count, min(count + k, len(order))
        while top and count < end:
            found, other = 0, after[size + top]
            while other < size:
                keys[found] = mixed(rounds[number % len(rounds)], draws[other]) << 32 | other
                found, other = found + 1, after[other]
            wanted = min(found, end - count)
            put_smallest_first(keys, found, wanted)
            for at in range(wanted):
                other = keys[at] & LOW
                after[before[other]], before[after[other]] = after[other], before[other]
                order[count], is_taken[other], count = other, True, count + 1
            top -= wanted == found
        number += 1
        if head == count:
            restart = _restart(restarts, is_taken, restart)
            if restart == len(restarts):
                break
            order[count], is_taken[restarts[restart]], count = restarts[restart], True, count + 1
    return count


@kernel
def spikyball(
    starts: Ints,
    entries: Ints,
    draws: Ints,
    rounds: Ints,
    order: Ints,
    seeds: int,
    restarts: Ints,
    powers: tuple[float, float, float],
    edges: int,
    share: float,
) -> int:
    size = len(draws)
    is_taken, arriving, pull = marked(order, seeds, size), np.zeros(size, np.int32), np.empty(size)
    keys, candidates, leading = np.empty(len(entries), np.int64), np.empty(size, np.int64), np.empty(len(order))
    head, count, level, restart = 0, seeds, 0, 0
    while count < len(order):
        found, reached, end, coefficients = 0, 0, count, rounds[level % len(rounds)]
        for place in range(head, end):
            leaving = 0
            for at in range(starts[order[place]], starts[order[place] + 1]):
                other = entries[at] >> FLAG_BITS
                if not is_taken[other]:
                    if not arriving[other]:
                        candidates[reached], reached = other, reached + 1
                    weight = 1 + (entries[at] & MUTUAL == MUTUAL)
                    leaving += weight
                    arriving[other] += weight
            leading[place] = powers[0] * math.log(max(leaving, 1))
        for other in candidates[:reached]:
            pull[other], arriving[other] = powers[2] * math.log(arriving[other]), 0
        for place in range(head, end):
            node = order[place]
            for at in range(starts[node], starts[node + 1]):
                other = entries[at] >> FLAG_BITS
                if not is_taken[other]:
                    mass = leading[place] + powers[1] * math.log(2) * (entries[at] & MUTUAL == MUTUAL) + pull[other]
                    chance = mixed(coefficients, (draws[node] * 48271 + draws[other]) % PRIME)
                    keys[found] = int((math.log(-math.log((chance + 0.5) / PRIME)) - mass) * 2**20) << 32 | other
                    found += 1
        part = int(share * found + 0.5)
        wanted = min(found, edges or (10 if part < 2 else part))
        put_smallest_first(keys, found, wanted)
        for at in range(wanted):
            other = keys[at] & LOW
            if count < len(order) and not is_taken[other]:
                order[count], is_taken[other], count = other, True, count + 1
        head, level = end, level + 1
        if count == end:
            restart = _restart(restarts, is_taken, restart)
            if restart == len(restarts):
                break
            order[count], is_taken[restarts[restart]], count = restarts[restart], True, count + 1
    return count
