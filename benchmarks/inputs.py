"""Networks and Telegram worlds, invented afresh for each run."""

import multiprocessing
import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import numpy as np
from aiohttp import web

from layercrawl.demo import pages
from layercrawl.demo.world import EVENTS, ISLANDS, TOPICS
from layercrawl.server.local import free_ports

LINKS = 10  # of an account, on average
MESSAGES = 200  # in each channel; a fifth are forwards, a fifth mention a channel, and a fifth link an article


def write_network(path: Path, edges: int) -> Path:
    """Skewed degrees in both directions, in random order. A ring makes every account reachable from `0`."""
    chance, size = np.random.default_rng(), edges // LINKS
    ring = np.column_stack([np.arange(size), np.roll(np.arange(size), -1)])
    ends = (size * chance.random((edges - size, 2)) ** [1.5, 2]).astype(int)
    np.savetxt(path, chance.permutation(np.concatenate([ring, ends])), "%d")
    return path


def network_config(path: Path, sampler: str = "snowball", **stop: int) -> dict[str, Any]:
    layer = {"connector": {"type": "edgelist", "path": str(path)}, "sampler": sampler}
    return {"seeds": {"g": ["0"]}, "layers": {"g": layer}, "stop": stop or {"hops": 1000}}


def _channel(at: int, channels: int, chance: random.Random) -> pages.Channel:
    channel = pages.Channel(f"chan{at}", f"Channel {at}", at + 1, chance.randrange(10_000))
    for number in range(1, MESSAGES + 1):
        sentences = (
            each.format(island=chance.choice(ISLANDS), topic=chance.choice(TOPICS))
            for each in chance.choices(EVENTS, k=3)
        )
        post = pages.Post(number, datetime(2026, 1, 1, tzinfo=UTC) + timedelta(hours=number), " ".join(sentences))
        other, roll = f"https://t.me/chan{int(channels * chance.random() ** 2)}", chance.randrange(5)
        post.forwarded_from = ("Source", f"{other}/{chance.randint(1, MESSAGES)}") if roll == 0 else None
        post.links = {1: [other], 2: [f"https://news.example/{chance.randrange(channels * 10)}"]}.get(roll, [])
        channel.posts.append(post)
    return channel


def _serve(channels: int, port: int, seed: int, ready: Callable[[], None]) -> None:
    chance = random.Random(seed)
    served = {
        f"/s/{channel.name}" + (f"?before={before}" if before else ""): pages.history(channel, before)
        for channel in (_channel(at, channels, chance) for at in range(channels))
        for before in (None, *range(21, MESSAGES, 20))
    }

    async def answer(request: web.Request) -> web.Response:
        return web.Response(text=served[request.path_qs])

    application = web.Application()
    application.add_routes([web.get("/s/{name}", answer)])
    web.run_app(application, host="127.0.0.1", port=port, print=lambda _: ready())


@contextmanager
def telegram_config(messages: int) -> Iterator[dict[str, Any]]:
    """Its channels are served on loopback meanwhile, with no rate limit."""
    channels, port, ready = messages // MESSAGES, free_ports()[0], multiprocessing.Event()
    server = multiprocessing.Process(target=_serve, args=(channels, port, random.getrandbits(32), ready.set))
    server.start()
    try:
        ready.wait()
        connector = {"type": "telegram", "base_url": f"http://127.0.0.1:{port}"}
        layers = {"telegram": {"connector": connector | {"requests_per_second": 10**5, "concurrency": 4}}}
        yield {"seeds": {"telegram": [f"chan{at}" for at in range(channels)]}, "layers": layers}
    finally:
        server.terminate()
