"""Measures, at the server, how much of its concurrency and of its rate limit a hop uses.

uv run python benchmarks/fetching.py
"""

import asyncio
import json
import multiprocessing
import random
import tempfile
import time
from bisect import bisect_left
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from urllib.request import urlopen

from aiohttp import web
from measuring import time_command

from layercrawl import Project
from layercrawl.demo import pages
from layercrawl.demo.world import EVENTS
from layercrawl.server.local import free_ports

LATENCY = 0.05
FOLLOWS = 20  # in each reply
MESSAGES = 3  # on each Telegram page


def serve(ports: list[int], ready: Callable[[], None]) -> None:
    arrivals: list[tuple[int, float]] = []

    async def answer(request: web.BaseRequest) -> web.Response:
        if request.path == "/arrivals":
            reply, arrivals[:] = web.json_response(arrivals), []
            return reply
        arrivals.append((request.url.port or 0, time.monotonic()))
        name = request.path.rpartition("/")[2]
        if request.path.startswith("/s/"):
            posts = [pages.Post(at + 1, datetime.now(UTC), random.choice(EVENTS)) for at in range(MESSAGES)]
            text = pages.history(pages.Channel(name, name, random.getrandbits(40), posts=posts), None)
        else:
            text = json.dumps({"fans": 99, "data": [{"name": f"u{random.randrange(50_000)}"} for _ in range(FOLLOWS)]})
        await asyncio.sleep(LATENCY)
        return web.Response(text=text)

    async def listen() -> None:
        runner = web.ServerRunner(web.Server(answer, access_log=None))
        await runner.setup()
        for port in ports:
            await web.TCPSite(runner, "127.0.0.1", port).start()
        ready()
        await asyncio.Event().wait()

    asyncio.run(listen())


def api(port: int, **settings: Any) -> dict[str, Any]:
    connector = {"type": "request", "endpoint": f"http://127.0.0.1:{port}/u/$node_name", **settings}
    return {
        "connector": connector,
        "parser": {"node": {"followers": "fans"}, "edges": {"target": "data[].name", "type": "follow"}},
    }


def measure(folder: Path, port: int, layers: dict[str, Any], accounts: int, allowed: float, by_command: bool) -> str:
    batch = random.getrandbits(32)
    (folder / "seeds.txt").write_text("".join(f"a{batch}x{at}\n" for at in range(accounts)), encoding="utf-8")
    config = {"seeds": dict.fromkeys(layers, "seeds.txt"), "layers": layers}
    (folder / "layercrawl.yaml").write_text(json.dumps(config), encoding="utf-8")
    started = time.monotonic()
    time_command(folder, "hop") if by_command else Project(folder).hop()
    seconds = time.monotonic() - started
    with urlopen(f"http://127.0.0.1:{port}/arrivals") as reply:
        arrivals = json.load(reply)
    assert len(arrivals) == accounts * len(layers)
    times = [at for host, at in arrivals if host == port]
    busiest = max(bisect_left(times, at + 1) - number for number, at in enumerate(times))
    rate = (len(arrivals) - len(layers)) / (arrivals[-1][1] - arrivals[0][1])
    return (
        f"{len(arrivals):,} | {rate:.1f} | {rate / allowed:.1%} | {len(arrivals) / seconds / allowed:.0%} | {busiest}"
    )


def main() -> None:
    (port, second), ready = free_ports()[:2], multiprocessing.Event()
    server = multiprocessing.Process(target=serve, args=([port, second], ready.set))
    server.start()
    wide = {"concurrency": 32, "requests_per_second": 10**5}
    telegram = {"telegram": {"connector": {"type": "telegram", "base_url": f"http://127.0.0.1:{port}", **wide}}}
    cases = {
        "`request`, 32 at once, new server": ({"a": api(port, **wide)}, 2000, 640, True),
        "`request`, 32 at once": ({"b": api(port, **wide)}, 20_000, 640, True),
        "the same from Python": ({"c": api(port, **wide)}, 20_000, 640, False),
        "`telegram`, 32 at once": (telegram, 10_000, 640, True),
        "limit of 2 a second": ({"d": api(port, requests_per_second=2)}, 40, 2, True),
        "limit of 20 a second": ({"e": api(port, requests_per_second=20)}, 400, 20, True),
        "limit of 200 a second": ({"f": api(port, requests_per_second=200)}, 4000, 200, True),
        "two hosts, 50 a second each": (
            {name: api(at, requests_per_second=50) for name, at in (("g", port), ("h", second))},
            1000,
            100,
            True,
        ),
    }
    print("| | Requests | A second | Of what is allowed | Over the whole call | Busiest second |")
    print("|---|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        try:
            ready.wait()
            (Path(scratch) / "layercrawl.yaml").write_text("name: fetching", encoding="utf-8")
            Project(scratch).db_start()
            for name, case in cases.items():
                print(f"| {name} | {measure(Path(scratch), port, *case)} |", flush=True)
        finally:
            server.terminate()
            Project(scratch).db_stop()


if __name__ == "__main__":
    main()
