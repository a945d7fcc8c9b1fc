"""Times each command, on the command line and from Python, on inputs of three sizes."""

import shlex
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

from inputs import network_config, telegram_config, write_network
from measuring import Cost, print_table, scratch_project, time_call, time_command

# Each command, and the method of `Project` that does the same.
ON_A_NETWORK = {
    "check": "check()",
    "db start": "db_start()",
    "run": "run()",
    "status": "status()",
    "query --saved most_referenced": "query(saved='most_referenced')",
    **{f"export n.{end}": f"export('n.{end}')" for end in ("graphml", "gexf", "csv", "parquet", "mpx")},
    "export p.graphml --pseudonymise": "export('p.graphml', pseudonymise=True)",
    "export a.csv --table accounts": "accounts()",
    "report": "report()",
    "plan --budget 1h --rate 1": "plan(budget='1h', rate=1)",
    "methods": "methods()",
    "pack p.zip": "pack('p.zip')",
    "unpack p.zip copy": "unpack('p.zip', 'copy')",
}
ON_MESSAGES = {
    "try chan0": "try_account('chan0')",
    "db start": "db_start()",
    "hop": "hop()",
    "hop --dry-run": "dry_run()",
    "status": "status()",
    "query --saved messages_by_week": "query(saved='messages_by_week')",
    "export n.graphml --level messages": "export('n.graphml', level='messages')",
    "export n.graphml --shared urls": "export('n.graphml', shared='urls')",
    "export m.csv --table messages": "messages()",
    "export m.xlsx --table messages": "export('m.xlsx', table='messages')",
    "report": "report()",
    "match": "match()",
    "refresh --older-than 0": "refresh(older_than=0)",
    "forget chan1 --yes": "forget('chan1')",
    "match copies": "match_copies()",
}


def on_networks(scratch: Path, large: int) -> None:
    def config(edges: int) -> AbstractContextManager[dict[str, Any]]:
        return nullcontext(network_config(write_network(scratch / "edges.txt", edges)))

    _time_all(ON_A_NETWORK, "edges", config, large)


def on_messages(_: Path, large: int) -> None:
    _time_all(ON_MESSAGES, "messages", telegram_config, large // 10)


def _time_all(
    steps: dict[str, str], unit: str, make: Callable[[int], AbstractContextManager[dict[str, Any]]], largest: int
) -> None:
    sizes = [largest // 100, largest // 10, largest]
    commands: dict[str, list[Cost]] = {command: [] for command in steps}
    calls: dict[str, list[Cost]] = {command: [] for command in steps}
    for size in sizes:
        with make(size) as config:
            with scratch_project(config) as project:
                for command in steps:
                    commands[command].append(time_command(project.folder, *shlex.split(command)))
            with scratch_project(config) as project:
                for command, call in steps.items():
                    calls[command].append(time_call(project.folder, call))

    def row(command: str) -> list[str]:
        own = commands[command]
        times = (f"{one.seconds:.1f} ({other.seconds:.1f})" for one, other in zip(own, calls[command], strict=True))
        memory = f"{own[1].megabytes:.0f}, {own[2].megabytes:.0f}"
        return [f"`{command}`", *times, memory, f"{own[2].server_cpu:.1f}", f"{own[2].server_megabytes:.0f}"]

    header = ["Seconds (from Python)", f"{sizes[0]:,} {unit}", *(f"{size:,}" for size in sizes[1:])]
    print_table([*header, "MB", "Neo4j's CPU seconds", "Neo4j's MB"], map(row, steps))
