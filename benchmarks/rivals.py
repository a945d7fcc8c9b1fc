"""What a researcher would use in layercrawl's place, each timed as its own documentation would have it."""

import csv
import os
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path
from unittest.mock import patch

from measuring import Cost, measure, scratch_project

from layercrawl import Project
from layercrawl.server import java

Edges = list[tuple[str, str]]

LOADERS = {"usual": "neo4j>=6,<7", "py2neo": "py2neo"}
SPIDEREXPRESS = "spiderexpress==0.2.0a0"
SPIDEREXPRESS_SECONDS = 60  # it slows as it grows, so stopping early flatters it
# Its snowball sampler cannot be imported; `random` with a huge n takes every neighbour too.
SPIDEREXPRESS_CONFIG = """\
project_name: bench
db_url: sqlite:///bench.db
empty_seeds: stop
max_iteration: 100
seeds: {{g: ["n{seed}"]}}
layers:
  g:
    connector:
      csv: {{edge_list_location: edges.csv, node_list_location: nodes.csv, mode: out}}
    routers:
      - follows:
          source: source
          target: [{{field: target, dispatch_with: g}}]
    sampler:
      random: {{n: 1000000000}}
"""


def environment(folder: Path, *requirements: str, python: str = sys.executable) -> Path:
    """The folder of programs of a new environment that holds only these packages."""
    subprocess.run(["uv", "venv", "--quiet", "--python", python, folder], check=True)
    subprocess.run(["uv", "pip", "install", "--quiet", "--python", folder, *requirements], check=True)
    return folder / ("Scripts" if os.name == "nt" else "bin")


def time_spiderexpress(edges: Edges, seed: str, scratch: Path) -> float:
    """Its edges a second."""
    folder = Path(tempfile.mkdtemp(dir=scratch))
    programs = environment(folder / "env", SPIDEREXPRESS)
    # It fails on ids that are numbers, so each gets a letter.
    _write_csv(folder / "edges.csv", ["source", "target"], [(f"n{source}", f"n{target}") for source, target in edges])
    _write_csv(folder / "nodes.csv", ["name"], [(f"n{node}",) for node in sorted({n for edge in edges for n in edge})])
    (folder / "bench.pe.yml").write_text(SPIDEREXPRESS_CONFIG.format(seed=seed), encoding="utf-8")
    started = time.monotonic()
    try:
        command = [programs / "spiderexpress", "start", "bench.pe.yml"]
        subprocess.run(command, cwd=folder, timeout=SPIDEREXPRESS_SECONDS, capture_output=True, check=True)
    except subprocess.TimeoutExpired:
        pass
    seconds = time.monotonic() - started
    with closing(sqlite3.connect(folder / "bench.db")) as db:
        return db.execute("SELECT count(*) FROM layer_dense_edges").fetchone()[0] / seconds


def time_loader(name: str, edges: Edges, scratch: Path) -> float:
    """On a fresh server with Java's own collector and compiler settings, and a driver with no Rust extension."""
    python = environment(Path(tempfile.mkdtemp(dir=scratch)) / "env", LOADERS[name]) / "python"
    with scratch_project({"name": "loader"}) as project:
        _write_csv(project.folder / "edges.csv", ["source", "target"], edges)
        with patch.object(java, "FLAGS", [flag for flag in java.FLAGS if not flag.startswith("-XX:")]):
            project.db_start()
        seconds = float(_run(project, python, f"{name}_loader.py").printed)
        if project.table("MATCH ()-[edge]->() RETURN count(edge)").rows != [[len(edges)]]:
            sys.exit(f"The {name} loader lost edges.")
    return seconds


def time_usual_export(project: Project, scratch: Path) -> Cost:
    programs = environment(Path(tempfile.mkdtemp(dir=scratch)) / "env", "neo4j>=6,<7", "networkx", "lxml")
    return _run(project, programs / "python", "usual_export.py")


def _run(project: Project, python: Path, script: str) -> Cost:
    login = {"URI": f"bolt://127.0.0.1:{project.db_start().bolt_port}", "PASSWORD": project.browser().password}
    return measure(project.folder, python, Path(__file__).resolve().with_name(script), env=os.environ | login)


def _write_csv(path: Path, header: list[str], rows: list[tuple[str, ...]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])
