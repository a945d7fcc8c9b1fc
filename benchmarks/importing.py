"""Times `import` on invented files, beside the graph writer alone on the same rows.

uv run python benchmarks/importing.py 1000000
"""

import json
import random
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from measuring import time_command, writer_alone

from layercrawl import Project
from layercrawl.demo.world import EVENTS


def tweets(size: int) -> Iterator[str]:
    """As twarc2 flattens them. A tenth as many accounts; three in ten are retweets, and as many mention someone."""

    def user() -> dict[str, Any]:
        number = int(size / 10 * random.random() ** 2)
        about = {"description": random.choice(EVENTS), "public_metrics": {"followers_count": number}}
        return {"id": str(10**9 + number), "username": f"user{number}", "name": f"User {number}", **about}

    recent: list[dict[str, Any]] = []
    for number in range(size):
        author, roll = user(), random.random()
        tweet = {"id": str(10**18 + number), "author_id": author["id"], "author": author, "lang": "en"}
        tweet |= {"text": " ".join(random.choices(EVENTS, k=2)), "created_at": "2026-01-01T12:00:00.000Z"}
        tweet |= {"public_metrics": {"like_count": number % 50, "retweet_count": 0, "reply_count": 0}}
        if roll < 0.3 and recent:
            tweet["referenced_tweets"] = [{"type": "retweeted"} | random.choice(recent)]
        else:
            tweet["entities"] = {"mentions": [user()]} if roll > 0.7 else {}
            recent = [*recent[-200:], tweet]
        yield json.dumps(tweet) + "\n"


def edges(size: int) -> Iterator[str]:
    yield "source,target\n"
    for _ in range(size):
        yield f"{random.randrange(size // 10)},{int(size / 10 * random.random() ** 2)}\n"


if __name__ == "__main__":
    print("| | Lines | `import`, seconds | MB | The writer alone, seconds | Share of its rate |")
    for size in map(int, sys.argv[1:]):
        for title, lines, layer in (("twarc2", tweets, "twitter"), ("edge list", edges, "g")):
            with tempfile.TemporaryDirectory() as name:
                folder, project = Path(name), Project(name)
                (folder / "layercrawl.yaml").write_text("name: import", encoding="utf-8")
                with (folder / "data").open("w", encoding="utf-8") as file:
                    file.writelines(lines(size))
                project.db_start()
                try:
                    seconds, peak, *_ = time_command(folder, "import", "data", "--layer", layer)
                    alone = writer_alone(project)
                finally:
                    project.db_stop()
                print(
                    f"| {title} | {size:,} | {seconds:.0f} | {peak:.0f} | {alone:.0f} | {alone / seconds:.0%} |",
                    flush=True,
                )
