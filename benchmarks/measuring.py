"""Measures one command or call as a process of its own, together with the Neo4j that works for it."""

import json
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

import psutil

from layercrawl import Project
from layercrawl.replay.applying import Replay
from layercrawl.server.state import load_state

LOOK_EVERY = 0.05
_CALL = """
import time
from layercrawl import Project
project, started = Project(), time.monotonic()
project.{}
print(time.monotonic() - started)
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # the process's peak
    server_cpu: float
    server_megabytes: float
    printed: str


def measure(folder: Path, *command: str | Path, env: dict[str, str] | None = None) -> Cost:
    peaks, cpu, is_over = [0, 0], dict[int, float](), threading.Event()

    def look_at_server() -> None:
        if (state := load_state(folder / ".layercrawl" / "neo4j")) and (server := state.process()):
            cpu[server.pid], peaks[1] = sum(server.cpu_times()[:2]), max(peaks[1], server.memory_info().rss)

    def watch() -> None:
        while not is_over.wait(LOOK_EVERY):
            with suppress(psutil.Error):
                peaks[0] = max(peaks[0], process.memory_info().rss)
                look_at_server()

    look_at_server()
    before, started = sum(cpu.values()), time.monotonic()
    process = psutil.Popen(command, cwd=folder, env=env, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    threading.Thread(target=watch).start()
    printed, errors = process.communicate()
    seconds = time.monotonic() - started
    is_over.set()
    look_at_server()
    if process.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{errors}")
    return Cost(seconds, peaks[0] / 1e6, sum(cpu.values()) - before, peaks[1] / 1e6, printed)


def time_command(folder: Path, *arguments: str) -> Cost:
    return measure(folder, sys.executable, "-m", "layercrawl", *arguments)


def time_call(folder: Path, call: str) -> Cost:
    """The seconds leave out Python's start and the import of layercrawl, which a notebook pays once."""
    cost = measure(folder, sys.executable, "-c", _CALL.format(call))
    return cost._replace(seconds=float(cost.printed))


def writer_alone(project: Project) -> float:
    """The seconds that a rebuild spends in its transactions on a new server, when nothing else runs beside them."""
    spent = 0.0

    def write_at_once(replay: Replay, position: int, work: Callable[..., None]) -> None:
        nonlocal spent
        start = time.perf_counter()
        replay._marker.advance(position, work)
        spent, replay._queued = spent + time.perf_counter() - start, position

    with patch.object(Replay, "_queue", write_at_once):
        project.rebuild()
    return spent


def configure(project: Project, config: dict[str, Any]) -> None:
    (project.folder / "layercrawl.yaml").write_text(json.dumps(config), encoding="utf-8")


@contextmanager
def scratch_project(config: dict[str, Any]) -> Iterator[Project]:
    with tempfile.TemporaryDirectory() as folder:
        configure(project := Project(folder), config)
        try:
            yield project
        finally:
            project.db_stop()


def print_table(header: list[str], rows: Iterable[Iterable[str]]) -> None:
    print(f"\n| {' | '.join(header)} |\n|---|{'--:|' * (len(header) - 1)}")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)
