"""Reads much of the graph in order and in bounded memory, with Neo4j at work on the next pieces meanwhile."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from layercrawl.graph.database import Database
from layercrawl.parsing.rows import Label
from layercrawl.statements import statement

T = TypeVar("T")
R = TypeVar("R")

KEYS_PER_PAGE = 10_000
LOAD_PER_PIECE = 20_000  # edges; a node's properties weigh as much as ten
AHEAD = 2


def keys(database: Database, label: Label, kept: str, load: str, parameters: dict[str, Any]) -> Iterator[list[Any]]:
    """[key, load] of each `node` for which `kept` holds."""
    text, after = statement("export/keys", Label=label, Kept=kept, Load=load), ""
    while True:
        page = database.record(text, after=after, limit=KEYS_PER_PAGE, **parameters)
        if page["last"] is None:
            return
        yield from page["nodes"]
        after = page["last"]


def pieces(loaded: Iterable[Iterable[Any]]) -> Iterator[list[Any]]:
    """Packs pairs of an item and its load into lists of items."""
    piece, total = list[Any](), 0
    for item, load in loaded:
        if piece and total + load > LOAD_PER_PIECE:
            yield piece
            piece, total = [], 0
        piece.append(item)
        total += load
    if piece:
        yield piece


def read_ahead(read: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    waiting = deque[Future[R]]()
    with ThreadPoolExecutor(AHEAD) as pool:
        for item in items:
            waiting.append(pool.submit(read, item))
            if len(waiting) > AHEAD:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
