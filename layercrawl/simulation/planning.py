"""Ranks the samplers for one layer's API, budget and question, as they would run there."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.special import stdtrit

from layercrawl.arrays import Floats
from layercrawl.cost import Policy
from layercrawl.errors import ConfigError, suggestion
from layercrawl.simulation.crawling import Run
from layercrawl.simulation.grid import sampler_of
from layercrawl.simulation.measures import MEASURES
from layercrawl.simulation.networks import Network
from layercrawl.simulation.trials import Method, Trials, on_all_cores


class Goal(NamedTuple):
    measures: tuple[str, ...]
    meaning: str
    is_error: bool = True


GOALS = {
    "centrality": Goal(("centrality",), "rank correlation of observed and true degree; higher is better", False),
    "degree_distribution": Goal(("ks",), "largest gap to the true degree distribution; lower is better"),
    "assortativity": Goal(
        ("assortative", "disassortative"), "error of two invented attributes' assortativity; lower is better"
    ),
    "reciprocity": Goal(("reciprocity",), "error of the share of mutual ties; lower is better"),
    "edges": Goal(("edges",), "ties found; higher is better", False),
}
_CANDIDATES: list[dict[str, Any]] = [
    *({"type": name} for name in ("snowball", "bfs", "dfs", "forest_fire", "degree", "spikyball", "rank_degree")),
    *({"type": name} for name in ("random_walk", "non_backtracking", "metropolis_hastings")),
]
WORK = 6_000_000  # list entries that each sampler may read in all runs, which sets their number
FEWEST_RUNS, MOST_RUNS = 8, 200


class Choice(NamedTuple):
    name: str
    settings: dict[str, Any]
    score: float
    margin: float  # half of its 95% interval
    is_like_the_best: bool  # its difference from the first may be noise
    accounts: int
    requests: int
    then: str | None  # the command that gives the result


@dataclass(frozen=True)
class Plan:
    layer: str
    goal: str
    seconds: float
    policy: Policy
    stand_in: str
    runs: int
    choices: list[Choice]  # the best first
    caveats: list[str]

    @property
    def yaml(self) -> str:
        settings = ", ".join(f"{name}: {value}" for name, value in self.choices[0].settings.items())
        units = (("d", 86_400), ("h", 3600), ("m", 60))
        time = next(
            (f"{self.seconds // size:.0f}{unit}" for unit, size in units if not self.seconds % size),
            f"{self.seconds:g}s",
        )
        layer = self.layer if self.layer.isidentifier() else json.dumps(self.layer)
        return f"layers:\n  {layer}:\n    sampler: {{{settings}}}\n    stop: {{time: {time}}}\n"


def read_goal(written: str) -> str:
    name = re.sub(r"[\s-]+", "_", written.strip().lower()).removeprefix("most_")
    if name not in GOALS:
        raise ConfigError(f'Unknown goal "{written}". {suggestion(name, GOALS)}')
    return name


def _candidates(
    network: Network, policy: Policy, goal: str, both_lists: bool, has_counts: bool
) -> Iterator[tuple[str, dict[str, Any], Method, str | None]]:
    direction = {"direction": "both" if both_lists else "out"}
    for settings in _CANDIDATES:
        yield settings["type"], settings | direction, Method(sampler_of(settings)), None
    if any(each.max() > policy.page for each in network.lengths(both_lists)):
        settings = {"type": "snowball", "max_pages": 1}
        yield "snowball, first pages", settings | direction, Method(sampler_of(settings)), None
    if goal == "degree_distribution" and not network.is_directed:
        walk, settings = sampler_of("random_walk"), {"type": "random_walk"} | direction
        yield "random_walk, re-weighted", settings, Method(walk, "reweighted"), "layercrawl estimate"
        if has_counts:
            yield (
                "random_walk, with counts",
                settings,
                Method(walk, "neighbours"),
                "layercrawl estimate --reported PROPERTY",
            )


def rank(
    network: Network, policy: Policy, seconds: float, goal: str, seeds: int, *, both_lists: bool, has_counts: bool
) -> tuple[list[Choice], int]:
    """Also returns the number of runs. In each, all samplers start from the same random seeds."""
    if goal == "degree_distribution" and both_lists:  # the degree that `estimate` gives counts distinct neighbours
        policy = policy._replace(further_calls=policy.further_calls + network.is_directed)
        network = Network(network.size, network.source, network.target, is_directed=False)
    candidates = list(_candidates(network, policy, goal, both_lists, has_counts))
    trials = Trials(network, [method for _, _, method, _ in candidates], [policy], [seconds], both_lists=both_lists)
    lists = network.lists(both_lists)
    share = min(1, policy.calls_within(seconds) / network.calls(policy, both_lists).sum())
    runs = int(np.clip(WORK / (share * len(lists.entries) + network.size / 4), FEWEST_RUNS, MOST_RUNS))
    starts = np.flatnonzero(np.diff(lists.starts))

    def run(number: int) -> Floats:
        return trials.run(Run.drawn(network.size, starts, seeds, np.random.default_rng(number), is_live=True))[:, 0, 0]

    values, wanted = np.array(list(on_all_cores(run, range(runs)))), GOALS[goal]
    scores = values[..., [MEASURES.index(name) for name in wanted.measures]].mean(axis=2)
    order = np.argsort(scores.mean(axis=0) * (1 if wanted.is_error else -1), kind="stable")
    behind = scores - scores[:, order[:1]]
    margins, noise = (stdtrit(runs - 1, 0.975) * each.std(axis=0, ddof=1) / runs**0.5 for each in (scores, behind))
    accounts, requests = (values[..., MEASURES.index(name)].mean(axis=0) for name in ("accounts", "calls"))
    return [
        Choice(
            candidates[at][0],
            candidates[at][1],
            float(scores[:, at].mean()),
            float(margins[at]),
            bool(abs(behind[:, at].mean()) <= noise[at] + 1e-9),
            round(accounts[at]),
            round(requests[at]),
            candidates[at][3],
        )
        for at in order
    ], runs
