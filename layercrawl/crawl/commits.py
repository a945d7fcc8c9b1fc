"""Lets quick rounds share a Neo4j transaction, since beginning and committing would be a third of a walker's time."""

import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from urllib.parse import urlsplit

from layercrawl.crawl.sources import Sources
from layercrawl.sampling.slots import slots_of
from layercrawl.workspace import Workspace

QUICK_ROUND = 0.1  # seconds
COMMIT_EVERY = 0.25


class SharedCommits(ExitStack):
    """`close` commits. What a crash takes from the graph is in the archive, and the next command applies it."""

    def __init__(self, space: Workspace, sources: Iterable[Sources]) -> None:
        super().__init__()
        self._marker = space.marker
        # A distant server needs transactions that can be run again, a gate reads on another thread, and other people's
        # Cypher must stay in a transaction that cannot write.
        self._may_share = (
            urlsplit(space.database.uri).hostname in ("127.0.0.1", "localhost")
            and not any(each.gate for each in sources)
            and all(slot.sampler.runs_only_our_cypher for slot in slots_of(space.config))
        )
        self._last_round = -QUICK_ROUND
        self._due: float | None = None

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Around the write that ends a round."""
        if self._may_share and self._due is None and time.monotonic() - self._last_round < QUICK_ROUND:
            self.enter_context(self._marker.one_commit())
            self._due = time.monotonic() + COMMIT_EVERY
        yield
        if self._due is not None and time.monotonic() > self._due:
            self.close()  # until the next write, other commands can take the graph's lock
        self._last_round = time.monotonic()

    def close(self) -> None:
        self._due = None
        super().close()
