"""Times what works on a researcher's own tables, on freshly generated data with so many accounts.

uv run python benchmarks/own_data.py 1000 20000
"""

import csv
import json
import random
import sqlite3
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

import networkx as nx
from measuring import print_table, time_command

from layercrawl import Project

RULES = {"edges": {"target": "target", "type": "follow"}}
QUERY = "SELECT target FROM follows WHERE source = $node_name"
SOURCES = {
    "edgelist": {"connector": {"type": "edgelist", "path": "edges.csv"}},
    "file": {"connector": {"type": "file", "path": "edges.csv", "key": "source"}, "parser": RULES},
    "sql": {"connector": {"type": "sql", "database": "edges.db", "query": QUERY}, "parser": RULES},
}


def write_csv(path: Path, rows: list[Any]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)


def write_edges(folder: Path, accounts: int) -> int:
    edges = list(nx.barabasi_albert_graph(accounts, 5).to_directed().edges)
    random.shuffle(edges)
    write_csv(folder / "edges.csv", [("source", "target"), *edges])
    with closing(sqlite3.connect(folder / "edges.db")) as db, db:
        db.execute("CREATE TABLE follows (source TEXT, target TEXT)")
        db.executemany("INSERT INTO follows VALUES (?, ?)", edges)
        db.execute("CREATE INDEX by_source ON follows (source)")
    return len(edges)


def time_features(accounts: int, *, by_command: bool) -> dict[str, float]:
    seconds: dict[str, float] = {}
    with tempfile.TemporaryDirectory() as scratch:
        folder, project, edges = Path(scratch), Project(scratch), write_edges(Path(scratch), accounts)

        def timed(name: str, config: dict[str, Any], arguments: str, method: Callable[[], object]) -> None:
            (folder / "layercrawl.yaml").write_text(json.dumps(config), encoding="utf-8")
            started = time.monotonic()
            time_command(folder, *arguments.split()) if by_command else method()
            seconds[name] = time.monotonic() - started

        def crawl(name: str, **layer: Any) -> dict[str, Any]:
            return {
                "seeds": {name: ["0"]},
                "layers": {name: SOURCES.get(name, SOURCES["file"]) | layer},
                "stop": {"hops": 99},
            }

        try:
            timed("`try` on a file, with indexing", crawl("file"), "try 0", lambda: project.try_account("0"))
            project.db_start()
            timed("three hops on a new server", crawl("part", stop={"hops": 3}), "run", project.run)
            listing = "hop --dry-run --output next.csv"
            timed(
                "listing their candidates", crawl("part"), listing, lambda: project.dry_run(output=folder / "next.csv")
            )
            for name in SOURCES:
                timed(f"full snowball, `{name}`", crawl(name), "run", project.run)
            assert [project.status()["layers"][name]["edges"] for name in SOURCES] == [edges] * len(SOURCES)
            topological = crawl("file", filter={"min_degree": 6, "max_distance": 3})
            timed("a new degree and distance filter", topological, "status", project.status)
            timed("taking it away", crawl("file"), "status", project.status)
            write_csv(folder / "annotations.csv", [("key", "party"), *((f"file:{n}", n % 7) for n in range(accounts))])
            timed("annotating every account", crawl("file"), "status", project.status)
            timed("`status` after that", crawl("file"), "status", project.status)
            (folder / "annotations.csv").unlink()
            people = [("id", "name", "party", "people"), *((n, f"Person {n}", n % 7, n) for n in range(accounts))]
            write_csv(folder / "people.csv", people)
            timed(
                "`check` of as many people as seeds", crawl("people") | {"seeds": "people.csv"}, "check", project.check
            )
            timed("their hop", crawl("people") | {"seeds": "people.csv"}, "hop", project.hop)
        finally:
            project.db_stop()
    return seconds


if __name__ == "__main__":
    columns = {
        f"{accounts:,} accounts, {way}": time_features(accounts, by_command=way == "command")
        for accounts in map(int, sys.argv[1:])
        for way in ("command", "Python")
    }
    names = next(iter(columns.values()))
    print_table(["Seconds", *columns], ([name, *(f"{each[name]:.1f}" for each in columns.values())] for name in names))
