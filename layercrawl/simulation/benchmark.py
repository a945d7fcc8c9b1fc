"""Runs the whole grid of networks, methods, policies and budgets, and keeps each run so that it can be resumed."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from layercrawl.arrays import Floats
from layercrawl.draws import draw
from layercrawl.errors import ConfigError, suggestion
from layercrawl.files import replacing_bytes
from layercrawl.reporting import Advance, Reporter
from layercrawl.simulation import grid
from layercrawl.simulation.crawling import Run
from layercrawl.simulation.measures import MEASURES
from layercrawl.simulation.networks import Network
from layercrawl.simulation.outputs import write_outputs
from layercrawl.simulation.summary import papers_tables, tests_of
from layercrawl.simulation.topologies import TOPOLOGIES
from layercrawl.simulation.trials import Trials, on_all_cores


class Simulated(NamedTuple):
    results: pd.DataFrame  # a row for each graph, method, policy, budget and test
    tables: pd.DataFrame  # the paper's Tables II to VI, a row for each value
    files: list[Path]


def simulate(
    output: str | os.PathLike[str] = "simulation",
    *,
    paper: bool = False,
    graphs: Sequence[str] = (),
    methods: Sequence[str] = (),
    policies: Sequence[str] = (),
    budgets: Sequence[str | float] = (),
    latency: float = 0,
    runs: int | None = None,
    nodes: int = 200_000,
    profile: str = "as-published",
    undirected: bool = False,
    seed: int = 0,
    reporter: Reporter | None = None,
) -> Simulated:
    """The API-cost benchmark. What is not chosen is the paper's, with four more methods and 10 runs unless `paper`."""
    if paper and (graphs or methods or policies or budgets):
        raise ConfigError("--paper fixes the graphs, methods, policies and budgets. Leave it out to choose some.")
    if profile not in grid.PROFILES:
        raise ConfigError(f'Unknown profile "{profile}". {suggestion(profile, grid.PROFILES)}')
    if (runs := (100 if paper else 10) if runs is None else runs) < 1 or seed < 0:
        raise ConfigError("--runs must be 1 or more, and --seed 0 or more.")
    usual = grid.PAPERS_METHODS if paper else [name for name in grid.named_methods() if name not in grid.ESTIMATORS]
    chosen = dict(map(grid.read_method, methods or usual))
    costs = dict(grid.read_policy(each, latency) for each in policies or grid.POLICIES)
    seconds = sorted(set(map(grid.read_budget, budgets))) or grid.BUDGETS
    networks = [grid.read_graph(str(each), nodes, seed, undirected=undirected) for each in graphs or TOPOLOGIES]
    if len({name for name, _, _ in networks}) < len(networks):
        raise ConfigError("--graph: two of these have the same name. Rename one.")
    folder, frames = Path(output).expanduser(), []
    prepare = partial(
        Trials,
        methods=list(chosen.values()),
        policies=list(costs.values()),
        budgets=seconds,
        both_lists=profile == "as-written",
    )
    with (reporter or Reporter()).progress("Simulating", runs * len(networks)) as advance:
        for name, state, make in networks:
            setting = repr((version("layercrawl"), name, state, chosen, costs, seconds, profile, seed))
            kept = folder / ".runs" / sha256(setting.encode()).hexdigest()[:16]
            values = _runs(kept, runs, [seed, draw(name)], make, prepare, advance)
            frames.append(_tidy(values, name, list(chosen), list(costs), seconds))
    results = pd.concat(frames, ignore_index=True)
    for column, place in (("page", 0), ("interval_ms", 1), ("latency_ms", 2)):
        results[column] = results["policy"].map({name: policy[place] for name, policy in costs.items()})
    results = results.assign(profile=profile, runs=runs)
    tables = papers_tables(results, profile)
    return Simulated(results, tables, write_outputs(folder, results, tables))


def _runs(
    kept: Path,
    runs: int,
    seed: list[int],
    make: Callable[[], Network],
    prepare: Callable[[Network], Trials],
    advance: Advance,
) -> Floats:
    files = [kept / f"{number}.npy" for number in range(runs)]
    missing = [number for number, file in enumerate(files) if not file.is_file()]
    advance(runs - len(missing))
    if missing:
        trials = prepare(network := make())
        is_left_out = [name not in (*tests_of(network.is_directed), *MEASURES[-3:]) for name in MEASURES]
        kept.mkdir(parents=True, exist_ok=True)

        def run(number: int) -> None:
            chance = np.random.default_rng([*seed, number])
            values = trials.run(Run.drawn(network.size, np.arange(network.size), 1, chance, is_live=False))
            with replacing_bytes(files[number]) as file:
                np.save(file, np.where(is_left_out, np.nan, values))

        for _ in on_all_cores(run, missing):
            advance(1)
    return np.array([np.load(file) for file in files])


def _tidy(values: Floats, graph: str, methods: list[str], policies: list[str], budgets: list[float]) -> pd.DataFrame:
    levels = {"graph": [graph], "method": methods, "policy": policies, "budget_s": budgets, "test": list(MEASURES)}
    frame: pd.DataFrame = pd.MultiIndex.from_product(list(levels.values()), names=list(levels)).to_frame(index=False)  # type: ignore[arg-type]
    errors = values.std(axis=0, ddof=1).ravel() / len(values) ** 0.5 if len(values) > 1 else np.nan
    frame = frame.assign(mean=values.mean(axis=0).ravel(), standard_error=errors).dropna(subset="mean")
    frame.insert(1, "directed", "reciprocity" in set(frame["test"]))
    return frame
