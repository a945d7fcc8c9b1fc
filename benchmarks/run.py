"""Runs the benchmarks, and prints the tables of README.md. Needs uv, and nothing else at work on the machine."""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import features
import targets

HERE = Path(__file__).parent


def script(name: str, *arguments: str) -> Callable[[Path, int], None]:
    def run(_: Path, large: int) -> None:
        filled = (
            each.format(small=large // 1000, medium=large // 50, tenth=large // 10, large=large) for each in arguments
        )
        subprocess.run([sys.executable, HERE / f"{name}.py", *filled], check=True)

    return run


PARTS: dict[str, Callable[[Path, int], None]] = {
    "networks": features.on_networks,
    "messages": features.on_messages,
    "starting": targets.starting,
    "rivals": targets.beside_rivals,
    "pages": targets.page_to_graph,
    "growth": targets.on_a_growing_graph,
    "sampling": script("sampling"),
    "fetching": script("fetching"),
    "own-data": script("own_data", "{small}", "{medium}"),
    "importing": script("importing", "{tenth}", "{large}"),
    "simulating": script("simulating", "samplers"),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; the default is all")
    parser.add_argument("--edges", type=int, default=1_000_000, help="the size that all inputs follow")
    options = parser.parse_args()
    if unknown := set(options.parts) - PARTS.keys():
        parser.error(f"there is no part {min(unknown)}")
    for part in options.parts or PARTS:
        print(f"\n## {part}", flush=True)
        with tempfile.TemporaryDirectory() as scratch:
            PARTS[part](Path(scratch), options.edges)
