"""Fetches the start of some accounts outside any hop. Nothing is archived, and no budget counts it."""

import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

from layercrawl.connectors.base import PEERS, Page, Paused, Session, Task, Unmetered
from layercrawl.connectors.http import HttpClient
from layercrawl.crawl.loop import EventLoop
from layercrawl.crawl.sources import Sources, open_sources
from layercrawl.errors import ConfigError, LayercrawlError
from layercrawl.naming import Naming, id_of, make_key
from layercrawl.parsing.parser import Parser
from layercrawl.plugins import plugin
from layercrawl.workspace import SCRATCH, Workspace


def peek(space: Workspace, layer: str, key: str, *, is_message: bool) -> list[Page]:
    # An index that is there is used, but none is left behind.
    scratch = (
        space.scratch if (space.folder / SCRATCH).is_dir() else Path(space.enter_context(tempfile.TemporaryDirectory()))
    )
    naming = Naming(space.config.platforms())
    sources = open_sources(layer, space.config, space.source, naming, scratch, space.reporter, is_trial=True)
    if is_message and not sources.tracer:
        raise ConfigError(f"{key} is a message, and this layer's connector reads accounts.")
    pages: list[Page] = []
    _fetch(sources, (sources.traces if is_message else sources.tasks)([id_of(key)]), pages.append)
    return pages


def add_profiles(space: Workspace, layer: str, rows: list[dict[str, Any]], sources: Sources) -> None:
    """Fill in each candidate's name, bio and followers. An account is left as soon as a page has given any."""
    by_key = {row["key"]: row for row in rows}
    names = [id_of(row["key"]) for row in rows if row["bio"] is None]

    def take(page: Page) -> dict[str, str]:
        parser = Parser(layer, space.blueprint.rule_sets(layer, page.connector), space.blueprint.naming, Counter())
        done: dict[str, str] = {}
        for record in plugin("connectors", page.connector).decode(page) if page.body else ():
            found = {
                name: value for name, value in parser.profile(record)[0].items() if name in ("name", "bio", "followers")
            }
            by_key.get(make_key(layer, record.account), {}).update(found)
            done |= {record.account: ""} if found else {}
        return done

    sources.gate = take
    with space.reporter.progress(f"Reading profiles on {layer}", len(names)) as advance:

        def note(page: Page) -> None:
            take(page)
            advance(len(page.outcomes))

        try:
            _fetch(sources, sources.tasks(names), note)
        except LayercrawlError as error:
            space.reporter.note(f"{layer}: some profiles are left blank. {error}")


def _fetch(sources: Sources, tasks: list[Task], on_page: Callable[[Page], None]) -> None:
    async def fetch_all(http: HttpClient) -> None:
        session = Session(http, Unmetered(), selected=[task.accounts[0] for task in tasks[:PEERS]])
        for first in tasks:
            task: Task | None = first
            while task:
                on_page(page := await sources.fetch(task, session, 1))
                task = page.next

    with EventLoop([sources]) as loop:
        try:
            loop.submit(fetch_all(loop.http)).result()
        except Paused as pause:
            raise LayercrawlError(f"The source cannot be read now: {pause}.") from None
