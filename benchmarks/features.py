"""Times each command, through the command line and through Python, on freshly invented Telegram worlds.

uv run python benchmarks/features.py 20 500
"""

import json
import multiprocessing
import random
import sys
import tempfile
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from pathlib import Path

from aiohttp import web
from snowball import time_command

from layercrawl import Project
from layercrawl.demo import pages
from layercrawl.demo.world import EVENTS
from layercrawl.server.local import free_ports

MESSAGES = 200  # in each channel; a fifth are forwards, and a fifth have a link


def serve(channels: int, port: int, seed: int, ready: Callable[[], None]) -> None:
    chance, served = random.Random(seed), {}
    for at in range(channels):
        channel = pages.Channel(f"chan{at}", f"Channel {at}", at + 1, chance.randrange(10_000))
        for number in range(1, MESSAGES + 1):
            text = " ".join(chance.choices(EVENTS, k=3))
            post = pages.Post(number, datetime(2026, 1, 1, tzinfo=UTC) + timedelta(hours=number), text)
            other, roll = f"https://t.me/chan{int(channels * chance.random() ** 2)}", chance.random()
            post.forwarded_from = ("Source", f"{other}/{chance.randint(1, MESSAGES)}") if roll < 0.2 else None
            post.links = [other] if roll > 0.8 else []
            channel.posts.append(post)
        for before in (None, *range(21, MESSAGES, 20)):
            served[f"/s/chan{at}" + (f"?before={before}" if before else "")] = pages.history(channel, before)

    async def answer(request: web.Request) -> web.Response:
        return web.Response(text=served[request.path_qs])

    application = web.Application()
    application.add_routes([web.get("/s/{name}", answer)])
    web.run_app(application, host="127.0.0.1", port=port, print=lambda _: ready())


def time_features(channels: int, port: int, *, by_command: bool) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as scratch:
        folder, project = Path(scratch), Project(scratch)
        connector = {"type": "telegram", "base_url": f"http://127.0.0.1:{port}", "requests_per_second": 10**5}
        layers = {"telegram": {"connector": connector | {"concurrency": 4}}}
        config = {"seeds": {"telegram": [f"chan{at}" for at in range(channels)]}, "layers": layers}
        (folder / "layercrawl.yaml").write_text(json.dumps(config), encoding="utf-8")
        count = "MATCH (m:Message) RETURN count(m)"
        steps: dict[str, tuple[list[str], Callable[[], object]]] = {
            "check": (["check"], project.check),
            "db start, first time": (["db", "start"], project.db_start),
            "hop": (["hop"], project.hop),
            "status": (["status"], project.status),
            "query": (["query", count], lambda: project.table(count)),
            "rebuild, with its new server": (["rebuild"], project.rebuild),
        }
        seconds = {}
        try:
            for name, (arguments, method) in steps.items():
                started = time.monotonic()
                time_command(folder, *arguments) if by_command else method()
                seconds[name] = time.monotonic() - started
            assert project.table(count).rows == [[channels * MESSAGES]]
        finally:
            project.db_stop()
    return seconds


def main() -> None:
    columns = {}
    for channels in map(int, sys.argv[1:]):
        port, ready = free_ports()[0], multiprocessing.Event()
        server = multiprocessing.Process(target=serve, args=(channels, port, random.getrandbits(32), ready.set))
        server.start()
        try:
            ready.wait()
            for way in ("command", "Python"):
                timed = time_features(channels, port, by_command=way == "command")
                columns[f"{channels * MESSAGES:,} messages, {way}"] = timed
        finally:
            server.terminate()
    print_columns(columns)


def print_columns(columns: dict[str, dict[str, float]]) -> None:
    print(f"| Seconds | {' | '.join(columns)} |\n|---|{'--:|' * len(columns)}")
    for name in next(iter(columns.values())):
        print(f"| {name} | {' | '.join(f'{seconds[name]:.1f}' for seconds in columns.values())} |")


if __name__ == "__main__":
    main()
