"""Runs a sampler, given by the settings that a config gives it, on a network in memory."""

from functools import cache
from typing import NamedTuple

import numpy as np

from layercrawl.arrays import Ints
from layercrawl.draws import coefficients
from layercrawl.errors import ConfigError
from layercrawl.sampling.base import Sampler
from layercrawl.sampling.ranking import RankDegree
from layercrawl.sampling.reservoir import Reservoir
from layercrawl.sampling.scanning import BreadthFirst, Degree, DepthFirst
from layercrawl.sampling.spreading import ForestFire, Snowball, Spikyball
from layercrawl.sampling.walks import RandomWalk
from layercrawl.simulation import reservoir, traversals, walks
from layercrawl.simulation.compiled import draw_for_all
from layercrawl.simulation.networks import Lists

ROUNDS = 1024  # after so many, the rounds' coefficients repeat
NO_NODES = np.zeros(0, np.int32)
_RULES = {
    "random_walk": walks.PLAIN,
    "metropolis_hastings": walks.METROPOLIS,
    "non_backtracking": walks.NON_BACKTRACKING,
}
_SETTINGS: dict[type[Sampler], set[str]] = {
    BreadthFirst: set(),
    DepthFirst: set(),
    Snowball: {"max_pages"},
    ForestFire: {"p_burn"},
    Degree: {"k"},
    Spikyball: {"variant", "exponent", "edges", "share"},
    RandomWalk: {"mode", "p_jump", "trap_cap"},
    RankDegree: {"walkers", "rho"},
    Reservoir: {"size", "max_attempts"},
}


class Run(NamedTuple):
    """The chance that all samplers share in one run."""

    seeds: Ints
    draws: Ints  # each node's, as `draw` in the graph
    anywhere: Ints | None  # all nodes in a random order, if the crawl may jump to any, as no live one can
    stream: int
    random_seed: int = 0
    layer: str = "g"

    @classmethod
    def drawn(cls, size: int, starts: Ints, seeds: int, chance: np.random.Generator, *, is_live: bool) -> "Run":
        chosen = chance.choice(starts, min(seeds, len(starts)), replace=False).astype(np.int32)
        draws, anywhere = np.empty(size, np.int64), np.empty(0 if is_live else size, np.int32)
        draw_for_all(draws, anywhere, chance.integers(0, 2**62, 1, np.uint64))
        return cls(chosen, draws, None if is_live else anywhere, int(chance.integers(2**62)))


class Crawled(NamedTuple):
    order: Ints  # the fetched nodes
    visits: Ints = NO_NODES  # a walk's, on request; or a reservoir's members
    visits_before: Ints = NO_NODES


def check_simulated(sampler: Sampler) -> None:
    if type(sampler) not in _SETTINGS:
        raise ConfigError(f'The sampler "{sampler.type}" cannot be simulated.')
    if others := sampler.model_fields_set - {"type"} - _SETTINGS[type(sampler)]:
        raise ConfigError(f"{sampler.type} cannot be simulated with `{min(others)}`.")


@cache
def _rounds(random_seed: int, layer: str, rule: str) -> Ints:
    """As `Round.coefficients` gives them. Breadth-first search has the same for all rounds."""
    purposes = [()] if rule in ("bfs", "burn") else [(number,) for number in range(ROUNDS)]
    return np.array([coefficients(random_seed, layer, rule, *purpose) for purpose in purposes], np.int64)


def crawl(sampler: Sampler, lists: Lists, run: Run, most: int, *, most_visits: int = 0) -> Crawled:
    """At most so many nodes."""
    order, seeds = np.zeros(max(1, min(most, len(run.draws))), np.int32), max(1, min(most, len(run.seeds)))
    order[:seeds] = run.seeds[:seeds]
    rounds, chance = _rounds(run.random_seed, run.layer, sampler.rule), np.array([run.stream], np.uint64)
    restarts, pool = (NO_NODES, run.seeds) if run.anywhere is None else (run.anywhere, run.anywhere)
    common = (*lists, run.draws, rounds, order, seeds)
    match sampler:
        case BreadthFirst() | Snowball() | ForestFire():
            p_burn = float(sampler.chance_of_burning if isinstance(sampler, ForestFire) else 1)
            tosses = _rounds(run.random_seed, run.layer, "burn")[0]
            if run.anywhere is None and not isinstance(sampler, BreadthFirst):
                count = traversals.hop_by_hop(*common, tosses, p_burn)
            else:
                count = traversals.queued(*common, restarts, tosses, p_burn)
        case DepthFirst():
            count = traversals.depth_first(*common, restarts)
        case Degree():
            count = traversals.top_degree(*common, restarts, sampler.k)
        case Spikyball():
            count = traversals.spikyball(*common, restarts, sampler.powers, sampler.edges or 0, sampler.share_drawn)
        case RankDegree():
            count = walks.rank_degree(*common, pool, chance, sampler.walkers, float(sampler.rho))
        case Reservoir():
            members, limits = np.zeros(sampler.size, np.int32), (sampler.first_walk.trap_cap, sampler.most_attempts)
            count, seated = reservoir.reservoir(*lists, order, seeds, pool, chance, members, *limits)
            return Crawled(order[: min(count, most)], members[:seated])
        case RandomWalk():
            visits, before = np.zeros(most_visits, np.int32), np.zeros(len(order) + 1, np.int64)
            pool = run.seeds[:1] if sampler.mode == "restart" else pool
            how = (_RULES[sampler.type], float(sampler.chance_of_jump), sampler.trap_cap)
            count = walks.walk(lists.starts, lists.entries, order, seeds, pool, chance, *how, visits, before)
            return Crawled(order[: min(count, most)], visits[: before[count]], before)
    return Crawled(order[: min(count, most)])
