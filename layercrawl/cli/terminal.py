"""Progress and notes on stderr, and text made safe for a terminal."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, ProgressColumn, SpinnerColumn, TextColumn, TimeRemainingColumn

from layercrawl.reporting import Advance, Reporter

LOG_EVERY = 30  # seconds between progress lines where stderr is a file
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Spells out the characters with which crawled text could steer a terminal."""
    return _CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


class TerminalReporter(Reporter):
    def __init__(self) -> None:
        self._console = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)
        self._noted: set[str] = set()

    def note(self, text: str) -> None:
        if text not in self._noted:
            self._noted.add(text)
            self._console.print(printable(text), style="yellow")

    @contextmanager
    def progress(self, label: str, total: int | None = None, *, is_brief: bool = False) -> Iterator[Advance]:
        if not self._console.is_terminal:
            yield self._logger(label, total, is_brief)
            return
        columns: list[ProgressColumn] = [SpinnerColumn(), TextColumn("{task.description}", markup=False)]
        if total:
            amount = "{task.percentage:.0f}%" if total >= 10**7 else "{task.completed:,} of {task.total:,}"
            columns += [BarColumn(), TextColumn(amount), TimeRemainingColumn()]
        with Progress(*columns, console=self._console, transient=True, speed_estimate_period=600) as bar:
            task = bar.add_task(label, total=total)
            yield lambda steps: bar.advance(task, steps)

    def _logger(self, label: str, total: int | None, is_brief: bool) -> Advance:
        done, logged = 0, time.monotonic()
        if not is_brief:
            self._console.print(f"{label} ...")

        def advance(steps: int) -> None:
            nonlocal done, logged
            done += steps
            if total and time.monotonic() - logged > LOG_EVERY:
                logged = time.monotonic()
                self._console.print(f"{label}: {done:,} of {total:,}")

        return advance
