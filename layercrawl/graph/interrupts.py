"""Makes Ctrl-C safe while Neo4j's driver is at work."""

import signal
import threading
from asyncio import CancelledError
from collections.abc import Iterator
from contextlib import contextmanager


class Interrupted(KeyboardInterrupt, CancelledError):
    """The driver drops a cancelled connection. After a plain interrupt it reads on from mid-reply, and can hang."""


def _interrupt(*_: object) -> None:
    raise Interrupted


@contextmanager
def cancelling() -> Iterator[None]:
    """A program's own handler is left in place."""
    if (
        threading.current_thread() is not threading.main_thread()
        or signal.getsignal(signal.SIGINT) is not signal.default_int_handler
    ):
        yield
        return
    signal.signal(signal.SIGINT, _interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
