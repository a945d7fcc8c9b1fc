"""A Telegram on loopback, with invented channels and faults on request."""

import random
import threading
import time
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

from layercrawl.demo import pages

DAY_ZERO = datetime(2025, 12, 31, 12, tzinfo=UTC)  # post N appears on day N of 2026


def post(number, text="A message", *, links=(), forward=None, **more):
    """`links` and `forward` may be bare names or name/id."""
    links = [link if "." in link else f"https://t.me/{link}" for link in links]
    source = forward and ("A source", None if forward == "hidden" else f"https://t.me/{forward}")
    return pages.Post(number, DAY_ZERO + timedelta(days=number), text, links=links, forwarded_from=source, **more)


class FakeTelegram(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.channels, self.cards = {}, {}
        self.fault = lambda path: (
            None
        )  # may return (status, body) or (status, body, headers), or a function of the handler
        self.latency = lambda: 0
        self.requests, self.times, self.agents = [], [], set()
        self.in_flight = self.most_in_flight = 0
        self.lock = threading.Lock()
        self.channel("telegram")

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def channel(self, name, *posts, also=(), subscribers=100, description="", number=None):
        number = number or 1000 + len(self.channels)
        channel = pages.Channel(name, name.title(), number, subscribers, description, list(posts or [post(1)]))
        self.channels |= dict.fromkeys([name.lower(), *also], channel)
        return channel

    def config(self, seeds, *, connector=None, top=None, **layer):
        settings = {"type": "telegram", "base_url": self.url, "requests_per_second": 2000, "retries": 2}
        layers = {"telegram": {"connector": settings | (connector or {}), **layer}}
        return {"random_seed": 7, "seeds": {"telegram": seeds}, "layers": layers, **(top or {})}

    def answer(self, path):
        parts = urlsplit(path)
        name = parts.path.rpartition("/")[2]
        if not parts.path.startswith("/s/"):
            return 200, self.cards.get(name, pages.card())
        if name not in self.channels:
            return 302, "", {"Location": f"/{name}"}
        return 200, pages.history(self.channels[name], int(parse_qs(parts.query).get("before", [0])[0]) or None)

    def tangled_world(self, seed, size=40):
        """Channels with second names, numeric links, albums, hidden sources and dead ends."""
        chance = random.Random(seed)

        def someone():
            at = chance.randrange(size)
            return chance.choice([f"chan{at}", f"chan{at}", f"other{at}", f"c/{5000 + at}", f"gone{at % 3}"])

        for at in range(size):
            posts = []
            for number in range(1, chance.choice([8, 20, 90]), 2):
                links = [
                    chance.choice([someone(), f"{someone()}/{chance.randrange(1, 8)}"])
                    for _ in range(chance.choice([0, 0, 0, 1, 2]))
                ]
                forward = chance.choice([None] * 12 + ["hidden", f"{someone()}/{chance.randrange(1, 8)}"])
                album = [number, number + 1] if chance.random() < 0.3 else []
                posts.append(
                    post(number, chance.choice(["harbour", "ferry", None]), links=links, forward=forward, album=album)
                )
            self.channel(f"chan{at}", *posts, also=[f"other{at}"], subscribers=chance.randrange(1000), number=5000 + at)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def do_GET(self):
        fake = self.server
        with fake.lock:
            fake.requests.append(self.path)
            fake.times.append(time.monotonic())
            fake.agents.add(self.headers["User-Agent"])
            fake.in_flight += 1
            fake.most_in_flight = max(fake.most_in_flight, fake.in_flight)
        time.sleep(fake.latency())
        reply = fake.fault(self.path) or fake.answer(self.path)
        with fake.lock:
            fake.in_flight -= 1
        if callable(reply):
            self.close_connection = True
            reply(self)
        else:
            self.reply(*reply)

    def reply(self, status, body, headers=None):
        content = body if isinstance(body, bytes) else body.encode()
        self.send_response(status)
        for name, value in ({"Content-Length": len(content)} | (headers or {})).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass
