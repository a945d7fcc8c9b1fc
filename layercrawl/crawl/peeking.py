"""Fetches the start of some accounts outside any hop. Nothing is archived, and no budget counts it."""

import tempfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from layercrawl.archive.journal import Spent
from layercrawl.archive.ledger import Ledger
from layercrawl.connectors.base import PEERS, Meter, Page, Session, Task, Unmetered
from layercrawl.connectors.pauses import Paused
from layercrawl.crawl.budget import QuotaMeter
from layercrawl.crawl.loop import EventLoop
from layercrawl.crawl.sources import Sources, open_sources
from layercrawl.errors import ConfigError, LayercrawlError
from layercrawl.naming import Naming, id_of, make_key
from layercrawl.plugins import plugin
from layercrawl.workspace import SCRATCH, Workspace

SHOWN = {"name", "bio", "followers"}


def peek(space: Workspace, layer: str, key: str, *, is_message: bool) -> list[Page]:
    sources, pages = _on_trial(space, layer), list[Page]()
    if is_message and not sources.tracer:
        raise ConfigError(f"{key} is a message, and this layer's connector reads accounts.")
    _fetch(sources, (sources.traces if is_message else sources.tasks)([id_of(key)]), Unmetered(), pages.append)
    return pages


def add_profiles(space: Workspace, layer: str, rows: list[dict[str, Any]]) -> None:
    """Fill in each candidate's name, bio and followers. An account is left as soon as a page has given any."""
    by_key, names = {row["key"]: row for row in rows}, [id_of(row["key"]) for row in rows if row["bio"] is None]
    if not SHOWN & space.blueprint.criteria[layer].fetched_properties:
        space.reporter.note(f"{layer}: no rule gives a name, a bio or followers, so no profile is read.")
        return

    def take(page: Page) -> list[str]:
        parser, done = space.blueprint.parser(layer, page.connector), []
        for record in plugin("connectors", page.connector).decode(page) if page.body else ():
            if found := {name: value for name, value in parser.profile(record)[0].items() if name in SHOWN}:
                by_key.get(make_key(layer, record.account), {}).update(found)
                done.append(record.account)
        return done

    sources, meter = replace(_on_trial(space, layer), gate=take), QuotaMeter(Ledger(space.journal))
    with space.reporter.progress(f"Reading profiles on {layer}", len(names)) as advance:

        def note(page: Page) -> None:
            take(page)
            advance(len(page.outcomes))

        try:
            _fetch(sources, sources.tasks(names), meter, note)
        except LayercrawlError as error:
            space.reporter.note(f"{layer}: some profiles are left blank. {error}")
        finally:
            space.journal.add_spending(Spent(0, "", 0, 0, meter.unreported()))


def _on_trial(space: Workspace, layer: str) -> Sources:
    # An index that is there is used, but a project that has stored nothing stays so.
    scratch = space.folder / SCRATCH
    scratch = scratch if scratch.is_dir() else Path(space.enter_context(tempfile.TemporaryDirectory()))
    naming = Naming(space.config.platforms())
    return open_sources(layer, space.config, space.source, naming, scratch, space.reporter, is_trial=True)


def _fetch(sources: Sources, tasks: list[Task], meter: Meter, on_page: Callable[[Page], None]) -> None:
    async def fetch_all(session: Session) -> None:
        for first in tasks:
            task: Task | None = first
            while task:
                on_page(page := await sources.fetch(task, session, 1))
                task = page.next

    with EventLoop([sources]) as loop:
        try:
            loop.submit(
                fetch_all(Session(loop.http, meter, selected=[task.accounts[0] for task in tasks[:PEERS]]))
            ).result()
        except Paused as pause:
            raise LayercrawlError(f"The source cannot be read now: {pause}.") from None
