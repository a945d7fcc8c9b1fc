"""Times what has a target, each beside what it is measured against."""

import os
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from unittest.mock import patch

import networkx as nx
from inputs import network_config, telegram_config, write_network
from measuring import Cost, configure, print_table, scratch_project, time_command, writer_alone
from rivals import time_loader, time_spiderexpress, time_usual_export

from layercrawl import Project
from layercrawl.server import local

EMPTY = {"name": "benchmark"}


def beside_rivals(scratch: Path, large: int) -> None:
    paths = [write_network(scratch / "generated.txt", large)]
    if corpus := os.environ.get("LAYERCRAWL_CORPUS"):
        paths.append(Path(corpus, "graphs", "slashdot0902.txt.gz").resolve())
    columns = [_on_one_network(path, scratch) for path in paths]
    print_table(
        ["", *(path.name for path in paths)], ([name, *(each[name] for each in columns)] for name in columns[0])
    )


def _on_one_network(path: Path, scratch: Path) -> dict[str, str]:
    whole = nx.read_edgelist(path, create_using=nx.DiGraph)
    edges = list(whole.subgraph({"0"} | nx.descendants(whole, "0")).edges)
    with scratch_project(network_config(path)) as project:
        project.db_start()
        crawl = time_command(project.folder, "run")
        export = time_command(project.folder, "export", "n.graphml")
        if set(nx.read_graphml(project.folder / "n.graphml").edges()) != {(f"g:{a}", f"g:{b}") for a, b in edges}:
            sys.exit("The export differs from what networkx finds reachable.")
        usual = time_usual_export(project, scratch)
        rebuild, writer = time_command(project.folder, "rebuild"), writer_alone(project)
        stored = _bytes_each(project, len(edges))
    with scratch_project(EMPTY) as project:
        project.db_start()
        imported = time_command(project.folder, "import", str(path), "--layer", "g")
    loaders = {name: time_loader(name, edges, scratch) for name in ("usual", "py2neo")}
    spider = time_spiderexpress(edges, "0", scratch)
    return {
        "edges": f"{len(edges):,}",
        "`run`, edges a second": f"{len(edges) / crawl.seconds:,.0f}",
        "spiderexpress, edges a second": f"{spider:,.0f}",
        "`run`, times spiderexpress": f"{len(edges) / crawl.seconds / spider:.0f}",
        "the writer alone, seconds": f"{writer:.1f}",
        **{f"the writer, times the {name} loader": f"{seconds / writer:.2f}" for name, seconds in loaders.items()},
        "`rebuild`, share of the writer's rate": f"{writer / rebuild.seconds:.0%}",
        "`import`, share of the writer's rate": f"{writer / imported.seconds * len(edges) / whole.size():.0%}",
        "GraphML, times the usual export": f"{usual.seconds / export.seconds:.1f}",
        "GraphML, share of its memory": f"{export.megabytes / usual.megabytes:.0%}",
        "bytes an edge: graph, archive": stored,
    }


def page_to_graph(_: Path, large: int) -> None:
    with telegram_config(messages := large // 10) as config, scratch_project(config) as project:
        project.db_start()
        hop = time_command(project.folder, "hop")
        if project.table("MATCH (m:Message) RETURN count(m)").rows != [[messages]]:
            sys.exit("Messages are missing.")
        rebuild, writer = time_command(project.folder, "rebuild"), writer_alone(project)
        rows = {
            "`hop`, messages a second": f"{messages / hop.seconds:,.0f}",
            "the writer alone, messages a second": f"{messages / writer:,.0f}",
            "`hop`, share of the writer's rate": f"{writer / hop.seconds:.0%}",
            "`rebuild`, share of the writer's rate": f"{writer / rebuild.seconds:.0%}",
            "bytes a message: graph, archive": _bytes_each(project, messages),
        }
    print_table(["", f"{messages:,} messages"], rows.items())


def on_a_growing_graph(scratch: Path, large: int) -> None:
    """Hops of 100 accounts, with a fifth of the accounts still to be fetched."""
    samplers, columns, header = ("snowball", "forest_fire", "random_walk", "metropolis_hastings"), [], []
    for edges in (large // 10, large * 10):
        path, accounts = write_network(scratch / "growing.txt", int(edges * 1.25)), edges // 10
        with scratch_project(network_config(path, accounts=accounts)) as project:
            load, times = time_command(project.folder, "run"), []
            header.append(f"{project.status()['layers']['g']['edges']:,} edges")
            for sampler in samplers:
                hops = []
                for _ in range(4):
                    configure(project, network_config(path, sampler, accounts=(accounts := accounts + 100)))
                    hops.append(time_command(project.folder, "hop").seconds)
                times.append(statistics.median(hops[1:]))
            if project.status()["layers"]["g"]["accounts"]["fetched"] != accounts:
                sys.exit("A hop did not fetch its hundred accounts.")
            others = [time_command(project.folder, *each.split()) for each in ("status", "export n.graphml")]
            columns.append(
                [
                    *times,
                    load.seconds,
                    load.megabytes,
                    load.server_megabytes,
                    *(each.seconds for each in others),
                    others[1].megabytes,
                ]
            )
    titles = [f"`hop` with `{each}`, seconds" for each in samplers]
    titles += ["the whole crawl, seconds", "its MB", "Neo4j's MB", "`status`, seconds", "GraphML, seconds", "its MB"]
    rows = (
        [title, f"{small:,.1f}", f"{big:,.1f}", f"{big / small:.1f}"]
        for title, small, big in zip(titles, *columns, strict=True)
    )
    print_table(["", *header, "Times"], rows)


def starting(scratch: Path, _: int) -> None:
    def first_answer() -> float:
        project.db_stop()
        started = time.monotonic()
        project.table("RETURN 1")
        return time.monotonic() - started

    with scratch_project(EMPTY) as project:
        project.db_start()
        ours = statistics.median(first_answer() for _ in range(3))
        with patch.object(local, "class_flag", lambda *_: "-Xshare:off"):
            plain = statistics.median(first_answer() for _ in range(3))
    rows = {
        "`--help`": _median(lambda: time_command(scratch, "--help")),
        "first answer from a stopped server": ours,
        "the same without the archive of classes": plain,
        "`demo`": time_command(scratch, "demo", "demo").seconds,
    }
    Project(scratch / "demo").db_stop()
    print_table(["", "Seconds"], ((title, f"{seconds:.2f}") for title, seconds in rows.items()))


def _median(timed: Callable[[], Cost]) -> float:
    return statistics.median(timed().seconds for _ in range(5))


def _bytes_each(project: Project, count: int) -> str:
    project.db_stop()
    graph = sum(file.stat().st_size for file in (project.folder / ".layercrawl/neo4j/data/databases").rglob("*"))
    return f"{graph / count:.0f}, {(project.folder / 'archive.sqlite').stat().st_size / count:.0f}"
