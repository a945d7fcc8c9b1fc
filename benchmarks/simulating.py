"""The simulation's speed, and what reported counts are worth.

uv run python benchmarks/simulating.py samplers
uv run python benchmarks/simulating.py counts CALLS EDGE_LIST ...
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import numpy as np
from rivals import environment

import layercrawl
from layercrawl.simulation.crawling import Run, crawl
from layercrawl.simulation.grid import PAPERS_METHODS, read_method
from layercrawl.simulation.topologies import generate

NODES, ACCOUNTS = 100_000, 10_000
RUNS = 100


def samplers(folder: Path) -> None:
    network = generate("LFR", NODES, int(time.time()))
    np.savetxt(folder / "edges.txt", np.column_stack([network.source, network.target]), "%d")
    # Its forest fire fails from Python 3.11 on.
    python = environment(folder / "env", "littleballoffur", "numpy<2", "setuptools<80", python="3.10") / "python"
    command = [python, Path(__file__).with_name("usual_samplers.py"), folder / "edges.txt", str(ACCOUNTS)]
    print("| | Little Ball of Fur, ms | Our crawl, ms | Times as fast | With set-up, ms | Times as fast |")
    for name, theirs in json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout).items():
        sampler, lists, alone, with_set_up = read_method(name)[1].sampler, network.lists(True), [], []
        for number in range(11):
            start = time.perf_counter()
            # A simulation makes this once for each run, and all methods share it.
            run = Run.drawn(NODES, np.arange(NODES), 1, np.random.default_rng(number), is_live=False)
            drawn = time.perf_counter()
            assert len(crawl(sampler, lists, run, ACCOUNTS).order) == ACCOUNTS
            end = time.perf_counter()
            alone.append(end - drawn)
            with_set_up.append(end - start)
        cells = (f"{ours * 1000:.1f} | {theirs / ours:,.1f}" for ours in (median(alone), median(with_set_up)))
        print(f"| {name} | {theirs * 1000:,.0f} | {' | '.join(cells)} |")


def counts(folder: Path, calls: int, graphs: list[str]) -> None:
    """For each graph and page size, the share of the calls with which counts match the best other method."""
    budgets, pages = [calls * step // 50 for step in range(1, 51)], (20, 100, 5000)
    methods = [*PAPERS_METHODS, "reweighted", "neighbour_counts"]
    choices = {"methods": methods, "policies": [f"{page}:1" for page in pages], "budgets": budgets}
    results = layercrawl.simulate(folder, graphs=graphs, undirected=True, runs=RUNS, **choices).results
    print(f"| | {' | '.join(f'Pages of {page:,}' for page in pages)} |")
    for graph, own in results[results["test"] == "ks"].groupby("graph", sort=False):
        cells = []
        for _, cell in own.groupby("page"):
            others = cell[(cell["method"] != "neighbour_counts") & (cell["budget_s"] == calls)]
            best = others.loc[others["mean"].idxmin()]
            enough = cell[(cell["method"] == "neighbour_counts") & (cell["mean"] <= best["mean"])]["budget_s"]
            share = f"{enough.min() / calls:.2f}" if len(enough) else "over 1"
            cells.append(f"{share} ({best['method']}, {best['mean']:.3f})")
        print(f"| {graph} | {' | '.join(cells)} |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        samplers(Path(scratch)) if sys.argv[1] == "samplers" else counts(Path(scratch), int(sys.argv[2]), sys.argv[3:])
