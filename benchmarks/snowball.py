"""Times a full snowball over an edge list, from file to graph, beside spiderexpress and the usual Neo4j loader.

uv run python benchmarks/snowball.py soc-Slashdot0902.txt.gz --seed 0
uv run python benchmarks/snowball.py --generate 100000

It first checks the stored graph and its export against networkx. Needs uv, and takes about five minutes.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import networkx as nx
import psutil
from rivals import time_spiderexpress, time_usual_loader

from layercrawl import Project


def time_command(folder: Path, *arguments: str) -> tuple[float, float]:
    return time_process(folder, sys.executable, "-m", "layercrawl", *arguments)


def time_process(folder: Path, *command: str | Path, env: dict[str, str] | None = None) -> tuple[float, float]:
    """Seconds from start to exit, and the process's peak memory in MB."""
    started, peak = time.monotonic(), 0
    process = psutil.Popen(command, cwd=folder, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, process.memory_info().rss)
        time.sleep(0.05)
    if process.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed")
    return time.monotonic() - started, peak / 1e6


def time_layercrawl(folder: Path, path: Path, seed: str, expected: nx.DiGraph) -> float:
    config = {"seeds": {"g": [seed]}, "layers": {"g": {"connector": {"type": "edgelist", "path": str(path)}}}}
    (folder / "layercrawl.yaml").write_text(json.dumps(config | {"stop": {"hops": 1000}}), encoding="utf-8")
    project = Project(folder)
    project.db_start()
    try:
        seconds, peak = time_command(folder, "run")
        project.export(folder / "out.graphml")
    finally:
        project.db_stop()
    stored = nx.relabel_nodes(nx.read_graphml(folder / "out.graphml"), lambda key: key.removeprefix("g:"))
    if stored.is_multigraph() or set(stored) != set(expected) or set(stored.edges) != set(expected.edges):
        sys.exit("The export differs from what networkx finds reachable.")
    print(f"{len(stored):,} accounts and {stored.size():,} edges, as networkx finds them")
    print(f"crawl: {seconds:.1f} s, {peak:.0f} MB at most")
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("path", nargs="?", type=Path, help="an edge list in SNAP's form")
    parser.add_argument("--generate", type=int, metavar="NODES", help="a fresh scale-free graph in place of a file")
    parser.add_argument("--seed", default="0", help="the account to start from")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:

        def folder(name: str) -> Path:
            Path(scratch, name).mkdir()
            return Path(scratch, name)

        path = Path(scratch, "generated.txt") if options.generate else options.path.resolve()
        if options.generate:
            lines = [f"{a} {b}\n" for a, b in nx.barabasi_albert_graph(options.generate, 5).to_directed().edges]
            path.write_text("".join(random.sample(lines, len(lines))), encoding="utf-8")
        whole = nx.read_edgelist(path, create_using=nx.DiGraph)
        reachable = whole.subgraph({options.seed} | nx.descendants(whole, options.seed)).copy()
        edges = list(reachable.edges)
        results = {
            "layercrawl, file to graph": (len(edges), time_layercrawl(folder("ours"), path, options.seed, reachable)),
            "usual loader, stock": time_usual_loader(folder("stock"), edges, stock=True),
            "usual loader, our driver and server": time_usual_loader(folder("tuned"), edges, stock=False),
            "spiderexpress": time_spiderexpress(folder("spiderexpress"), edges, options.seed),
        }
    rates = {name: count / seconds for name, (count, seconds) in results.items()}
    ours = next(iter(rates.values()))
    print("| | Edges | Seconds | Edges a second | layercrawl is |\n|---|--:|--:|--:|--:|")
    for name, (count, seconds) in results.items():
        print(f"| {name} | {count:,} | {seconds:.1f} | {rates[name]:,.0f} | {ours / rates[name]:.2f} times as fast |")


if __name__ == "__main__":
    main()
