"""How long work speaks to whoever waits for it."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager

Advance = Callable[[int], None]


class Reporter:
    """Sends notes to the `layercrawl` logger and shows no progress. The command line brings its own."""

    def note(self, text: str) -> None:
        logging.getLogger("layercrawl").warning(text)

    @contextmanager
    def progress(self, label: str, total: int | None = None, *, is_brief: bool = False) -> Iterator[Advance]:
        """What `is_brief` is not worth a line in a log."""
        yield lambda _: None


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
