"""What a simulation compares: the paper's choices, and the user's as they are written."""

import re
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import TypeAdapter, ValidationError

from layercrawl.config.models import AnySampler
from layercrawl.cost import Policy
from layercrawl.errors import ConfigError, closest, suggestion
from layercrawl.sampling.base import Sampler
from layercrawl.simulation.crawling import check_simulated
from layercrawl.simulation.networks import Network, read_network
from layercrawl.simulation.topologies import FEWEST_NODES, TOPOLOGIES, generate
from layercrawl.simulation.trials import Method
from layercrawl.values import explain, read_seconds

T = TypeVar("T")

POLICIES = {  # as they were in 2018
    "Tumblr": Policy(20, 17_280),
    "YouTube": Policy(50, 4320),
    "Twitter": Policy(5000, 60_000),
    "Google+": Policy(2000, 8640),
    "Last.fm": Policy(50, 200),
    "Flickr": Policy(1000, 1000),
}
API_CLASSES = {"Tumblr": "SP-HQI", "Twitter": "LP-HQI", "Last.fm": "SP-LQI", "Flickr": "LP-LQI"}
BUDGETS = [3600.0 * hours for hours in (1, 2, 4, 8, 15, 24, 36, 48, 60, 72)]
PROFILES = ("as-published", "as-written")
PAPERS_METHODS = ("BFS", "SBS", "FF", "DFS", "RW", "RWRW", "MHRW")
ESTIMATORS = ("reweighted", "neighbour_counts")


def sampler_of(written: Any) -> Sampler:
    try:
        sampler: Sampler = TypeAdapter(AnySampler).validate_python(written)
    except ValidationError as error:
        raise ConfigError(f"--method {written}: {explain(error.errors()[0])}") from None
    check_simulated(sampler)
    return sampler


@cache
def named_methods() -> dict[str, Method]:
    teleporting = sampler_of({"type": "random_walk", "mode": "teleport"})
    return {
        "BFS": Method(sampler_of("bfs")),
        "SBS": Method(sampler_of({"type": "snowball", "max_pages": 1})),
        "FF": Method(sampler_of("forest_fire")),
        "DFS": Method(sampler_of("dfs")),
        "RW": Method(teleporting),
        "RWRW": Method(teleporting, "paper"),
        "MHRW": Method(sampler_of({"type": "metropolis_hastings", "mode": "teleport"})),
        **{name: Method(sampler_of(name)) for name in ("reservoir", "degree", "rank_degree", "spikyball")},
        "reweighted": Method(sampler_of("random_walk"), "reweighted"),
        "neighbour_counts": Method(sampler_of("random_walk"), "neighbours"),
    }


def _named(text: str, known: Mapping[str, T]) -> tuple[str, T] | None:
    def bare(name: str) -> str:
        return re.sub(r"[\W_]", "", name.lower())

    return next(((name, value) for name, value in known.items() if bare(name) == bare(text)), None)


def read_method(text: str) -> tuple[str, Method]:
    """A name of the benchmark's, or a sampler as a config gives it."""
    try:
        return _named(text, named_methods()) or (text, Method(sampler_of(yaml.load(text, yaml.BaseLoader))))
    except yaml.YAMLError:
        raise ConfigError(f"--method {text}: write it like '{{type: forest_fire, p_burn: 0.3}}'.") from None


def read_policy(text: str, latency: float) -> tuple[str, Policy]:
    custom = re.fullmatch(r"([1-9][0-9]{0,8})\s*[:/,]\s*([0-9]*\.?[0-9]+)s?", text)
    found = (text, Policy(int(custom[1]), round(float(custom[2]) * 1000))) if custom else _named(text, POLICIES)
    if found is None or latency < 0 or not found[1].interval_ms + round(latency * 1000):
        raise ConfigError(
            f"--policy {text}: give a page size and the seconds between calls, as in 100:0.5, or a name. "
            f"{suggestion(text, POLICIES)}"
        )
    return found[0], found[1]._replace(latency_ms=round(latency * 1000))


def read_budget(written: str | float) -> float:
    return read_seconds(written, "--budget")


def read_graph(text: str, nodes: int, seed: int, *, undirected: bool) -> tuple[str, str, Callable[[], Network]]:
    """Its name, what tells it from others of that name, and what makes it."""
    if not (path := Path(text).expanduser()).is_file() and (found := _named(text, TOPOLOGIES)):
        if nodes < FEWEST_NODES:
            raise ConfigError(f"--nodes: a synthetic network needs at least {FEWEST_NODES}.")
        return found[0], str(nodes), lambda: generate(found[0], nodes, seed)
    if not path.is_file():
        hint = suggestion(text, TOPOLOGIES) if closest(text, map(str.lower, TOPOLOGIES)) or "." not in text else ""
        raise ConfigError(f'--graph: "{text}" is no file, and none of the synthetic networks. {hint}'.strip())
    state = f"{path.resolve()} {path.stat().st_size} {path.stat().st_mtime_ns} {undirected}"
    return path.name, state, lambda: read_network(path, undirected=undirected, seed=seed)
