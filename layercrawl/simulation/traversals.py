"""The samplers that take each account once. Each fills `order` with those that it fetches, and returns how many.

`order` starts with the `seeds`. A crawl that dies goes on from the first of `restarts` that it has not seen.
"""

import math

import numpy as np

from layercrawl.arrays import Ints
from layercrawl.draws import PRIME
from layercrawl.simulation.compiled import FLAG_BITS, LOW, OWN_IN, OWN_OUT, kernel, mixed, put_smallest_first


@kernel
def _marked(order: Ints, seeds: int, size: int) -> Ints:
    is_taken = np.zeros(size, np.bool_)
    for at in range(seeds):
        is_taken[order[at]] = True
    return is_taken


@kernel
def _restart(restarts: Ints, is_taken: Ints, at: int) -> int:
    while at < len(restarts) and is_taken[restarts[at]]:
        at += 1
    return at


@kernel
def spread(
    starts: Ints,
    entries: Ints,
    draws: Ints,
    rounds: Ints,
    order: Ints,
    seeds: int,
    restarts: Ints,
    tosses: Ints,
    p_burn: float,
    by_level: bool,
) -> int:
    """Breadth-first search, snowball and forest fire. `by_level` orders each level as a whole, not by its parents."""
    is_taken, keys, unburnt = _marked(order, seeds, len(draws)), np.empty(len(draws), np.int64), np.empty_like(order)
    head, count, found, waiting, level, restart = 0, seeds, 0, 0, 0, 0
    while count < len(order):
        if head < count:
            node, head = order[head], head + 1
            burns = p_burn >= 1 or mixed(tosses, draws[node]) < p_burn * PRIME
            unburnt[waiting] = node
            waiting += not burns
        elif waiting:  # the fire is out
            waiting -= 1
            node, burns = unburnt[waiting], True
        else:
            restart = _restart(restarts, is_taken, restart)
            if restart == len(restarts):
                break
            order[count], is_taken[restarts[restart]], count = restarts[restart], True, count + 1
            continue
        coefficients = rounds[level % len(rounds)]
        for at in range(starts[node], starts[node + 1] if burns else 0):
            other = entries[at] >> FLAG_BITS
            if not is_taken[other]:
                is_taken[other], keys[found] = True, mixed(coefficients, draws[other]) << 32 | other
                found += 1
        if found and (head == count or not by_level):
            wanted = min(found, len(order) - count)
            put_smallest_first(keys, found, wanted)
            for at in range(wanted):
                order[count + at] = keys[at] & LOW
            count, found, level = count + wanted, 0, level + by_level
    return count


@kernel
def depth_first(starts: Ints, entries: Ints, draws: Ints, rounds: Ints, order: Ints, seeds: int, restarts: Ints) -> int:
    is_taken, path = _marked(order, seeds, len(draws)), order.copy()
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
    is_taken, keys, score = _marked(order, seeds, size), np.empty(size, np.int64), np.zeros(size, np.int32)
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
    is_taken, arriving = _marked(order, seeds, len(draws)), np.zeros(len(draws), np.int32)
    keys, leaving = np.empty(len(entries), np.int64), np.zeros(len(order), np.int32)
    head, count, level, restart = 0, seeds, 0, 0
    while count < len(order):
        found, end = 0, count
        for sweep in range(3):  # add the weights up, draw, and clear them
            for place in range(head, end):
                node = order[place]
                for at in range(starts[node], starts[node + 1]):
                    other = entries[at] >> FLAG_BITS
                    if is_taken[other]:
                        continue
                    weight = 1 + (entries[at] & OWN_OUT > 0 and entries[at] & OWN_IN > 0)
                    if sweep == 0:
                        leaving[place] += weight
                        arriving[other] += weight
                    elif sweep == 1:
                        mass = (
                            powers[0] * math.log(leaving[place])
                            + powers[1] * math.log(weight)
                            + powers[2] * math.log(arriving[other])
                        )
                        chance = mixed(rounds[level % len(rounds)], (draws[node] * 48271 + draws[other]) % PRIME)
                        keys[found] = int((math.log(-math.log((chance + 0.5) / PRIME)) - mass) * 2**20) << 32 | other
                        found += 1
                    else:
                        arriving[other] = 0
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
