"""A Telegram on loopback, with invented channels and faults on request."""

import random
from datetime import UTC, datetime, timedelta

from loopback import Loopback

from layercrawl.demo import pages

DAY_ZERO = datetime(2025, 12, 31, 12, tzinfo=UTC)  # post N appears on day N of 2026


def post(number, text="A message", *, links=(), forward=None, **more):
    """`links` and `forward` may be bare names or name/id."""
    links = [link if "." in link else f"https://t.me/{link}" for link in links]
    source = forward and ("A source", None if forward == "hidden" else f"https://t.me/{forward}")
    return pages.Post(number, DAY_ZERO + timedelta(days=number), text, links=links, forwarded_from=source, **more)


class FakeTelegram(Loopback):
    def __init__(self):
        super().__init__()
        self.channels, self.cards = {}, {}
        self.channel("telegram")

    def channel(self, name, *posts, also=(), subscribers=100, description="", number=None):
        number = number or 1000 + len(self.channels)
        channel = pages.Channel(name, name.title(), number, subscribers, description, list(posts or [post(1)]))
        self.channels |= dict.fromkeys([name.lower(), *also], channel)
        return channel

    def config(self, seeds, *, connector=None, top=None, **layer):
        settings = {"type": "telegram", "base_url": self.url, "requests_per_second": 2000, "retries": 2}
        layers = {"telegram": {"connector": settings | (connector or {}), **layer}}
        return {"random_seed": 7, "seeds": {"telegram": seeds}, "layers": layers, **(top or {})}

    def answer(self, call):
        name = call.path[-1]
        if len(call.path) == 1:
            return 200, self.cards.get(name, pages.card())
        if name not in self.channels:
            return 302, "", {"Location": f"/{name}"}
        return 200, pages.history(self.channels[name], int(call.query.get("before", 0)) or None)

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
