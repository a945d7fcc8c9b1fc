"""Times samplers on a stored graph of a million edges, and free steps on a small one.

uv run python benchmarks/sampling.py
"""

import json
import statistics
import sys
import tempfile
import time
from typing import Any

import networkx as nx

from layercrawl import Project
from layercrawl.archive.samples import Samples
from layercrawl.sampling.base import Round
from layercrawl.sampling.slots import slots_of

ACCOUNTS, FETCHED, LAST_LEVEL = 160_000, 68_000, 1000
BATCH_SAMPLERS: list[Any] = [
    "bfs",
    "snowball",
    {"type": "snowball", "neighbours": 3},
    "forest_fire",
    {"type": "forest_fire", "form": "geometric"},
    "degree",
    {"type": "degree", "score": "weighted"},
    "random",
    "spikyball",
]
WALKERS = ["random_walk", "non_backtracking", "metropolis_hastings", "frontier"]
NEW_ACCOUNTS, FREE_STEPS = 3000, 300_000


def configure(project: Project, sampler: Any, seeds: list[int], **stop: int) -> None:
    layer = {"connector": {"type": "edgelist", "path": "edges.txt", "direction": "both"}, "sampler": sampler}
    config = {"seeds": {"g": seeds}, "layers": {"g": layer}, "stop": stop}
    (project.folder / "layercrawl.yaml").write_text(json.dumps(config), encoding="utf-8")


def named(sampler: Any) -> str:
    return sampler if isinstance(sampler, str) else ", ".join(f"{key}: {value}" for key, value in sampler.items())[6:]


def time_selection(project: Project, room: int, mark: int) -> float:
    """The median of five, after one to warm up. Samplers that spread once start from the last level."""
    with project._open() as space:
        (name, _, sampler, layers), samples, times = slots_of(space.config)[0], Samples(space.journal.store), []
        state = ([mark, 0] if sampler.type == "spikyball" else mark) if sampler.queues else None
        state = samples.memories(name)[0].state if sampler.type == "bfs" else state
        for seed in range(6):
            started = time.monotonic()
            round_ = Round(space.database, samples, sampler, name, layers, seed, 0, room, state, project.folder)
            assert sampler.select(round_).picks
            times.append(time.monotonic() - started)
    return statistics.median(times[1:])


def on_a_large_graph(project: Project) -> None:
    nx.write_edgelist(nx.barabasi_albert_graph(ACCOUNTS, 8), project.folder / "edges.txt", data=False)
    configure(project, "bfs", [0], accounts=FETCHED - LAST_LEVEL)
    project.run()
    with project._open() as space:
        mark = space.journal.last().id
    configure(project, "bfs", [0], accounts=FETCHED)
    project.run()
    layer = project.status()["layers"]["g"]
    print(f"{layer['edges']:,} edges, {FETCHED:,} fetched accounts, {layer['accounts']['discovered']:,} candidates")
    print("| Sampler | Seconds to select up to 1,000 |\n|---|--:|")
    for sampler in BATCH_SAMPLERS:
        configure(project, sampler, [0])
        print(f"| `{named(sampler)}` | {time_selection(project, 1000, mark):.2f} |", flush=True)
    print("\n| Sampler | New accounts a second |\n|---|--:|")
    for sampler in [*WALKERS, "dfs"]:
        configure(project, {"type": sampler, "per_hop": NEW_ACCOUNTS}, [0])
        started = time.monotonic()
        fetched = project.hop().layers["g"].states.total()
        print(f"| `{sampler}` | {fetched / (time.monotonic() - started):.0f} |", flush=True)


def on_fixture_f(project: Project) -> None:
    (project.folder / "edges.txt").write_text("0 1\n0 2\n0 3\n0 4\n1 2\n4 5\n", encoding="utf-8")
    configure(project, "bfs", [0], hops=9)
    project.run()
    print("\n| Sampler | Free steps a second |\n|---|--:|")
    for sampler in WALKERS:
        configure(project, {"type": sampler, "trap_cap": FREE_STEPS}, [0])
        started = time.monotonic()
        project.hop()
        print(f"| `{sampler}` | {FREE_STEPS / (time.monotonic() - started):,.0f} |", flush=True)


def main() -> None:
    sys.setswitchinterval(0.0005)  # as the command line does
    for measure in (on_a_large_graph, on_fixture_f):
        with tempfile.TemporaryDirectory() as folder:
            try:
                measure(project := Project(folder))
            finally:
                project.db_stop()


if __name__ == "__main__":
    main()
