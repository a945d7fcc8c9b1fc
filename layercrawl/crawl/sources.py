"""A layer's connector, its fallback and its gate, as one source of pages."""

import asyncio
import sqlite3
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from layercrawl.archive.journal import PAGES
from layercrawl.config.models import Config, Unusable
from layercrawl.config.seeds import written_seeds
from layercrawl.config.source import Source
from layercrawl.connectors.base import NEW_SINCE, SEARCH, TRACE, Connector, Context, Outcome, Page, Session, Task
from layercrawl.connectors.pauses import BudgetSpent, Paused
from layercrawl.errors import ConfigError, LayercrawlError
from layercrawl.naming import Naming
from layercrawl.parsing.rules import Rules
from layercrawl.plugins import plugin
from layercrawl.privacy.screening import WITHHELD
from layercrawl.reporting import Reporter
from layercrawl.sampling.slots import wishes
from layercrawl.secrecy import Secrets
from layercrawl.workspace import Workspace


@dataclass
class Sources:
    connector: Connector[Any]
    fallback: Connector[Any] | None
    fallback_on: Collection[str]
    gate: Callable[[Page], Collection[str]] | None = None  # names the accounts that are not to be read further
    screen: Callable[[Page], Page] | None = None  # takes forgotten accounts out
    excluded: Collection[str] = ()  # pending accounts that the researcher has since struck off

    @property
    def connectors(self) -> list[Connector[Any]]:
        return [self.connector, self.fallback] if self.fallback else [self.connector]

    @property
    def tracer(self) -> Connector[Any] | None:
        return next((each for each in self.connectors if each.messages_per_trace), None)

    @property
    def slowest(self) -> Connector[Any]:
        """The one that sets the size of tasks, and how many are at work. A file waits for its fallback."""
        return min(self.connectors, key=lambda each: each.requests_per_second is None)

    def tasks(self, accounts: list[str]) -> list[Task]:
        size = min(self.connector.accounts_per_task, self.slowest.accounts_per_task)
        return [Task(some, self.connector.first_part) for some in _batches(accounts, size)]

    def traces(self, messages: list[str]) -> list[Task]:
        batches = _batches(messages, self.tracer.messages_per_trace) if self.tracer else []
        return [Task(some, TRACE, on_fallback=self.tracer is self.fallback) for some in batches]

    async def fetch(self, task: Task, session: Session, number: int) -> Page:
        connector = self.fallback if task.on_fallback else self.connector
        if connector is None or (task.passed_on and self.fallback is None):
            raise Paused("its pending accounts need the layer's `fallback` back in the config")
        own_task = Task(task.accounts, task.part, task.cursor)
        NEW_SINCE.set(task.since)
        if task.part == SEARCH and task.accounts[0] not in connector.context.queries:
            raise BudgetSpent(f'"{task.accounts[0]}" is no longer among the seeds')
        if task.is_about_accounts and (excluded := [account for account in task.accounts if account in self.excluded]):
            page = _without(Page(task, b"", next=own_task), excluded, "it was excluded while it was pending")
        else:
            page = await _guarded(connector, own_task, session, number)
        label = f"fallback: {connector.label}" if task.on_fallback else connector.label
        page = replace(page, connector=connector.settings.type, source=label)
        if self.screen:
            page = await asyncio.to_thread(self.screen, page)
        if self.gate and page.is_profile and page.next and (rejected := await asyncio.to_thread(self.gate, page)):
            page = _without(page, rejected, "the filter rejected its profile, so no more was read")
        page = self._with_fallback(page, task, self.fallback) if self.fallback and task.is_about_accounts else page
        return replace(page, next=replace(page.next, since=task.since)) if page.next and task.since else page

    def _with_fallback(self, page: Page, task: Task, fallback: Connector[Any]) -> Page:
        """The fallback starts when the connector is done with the whole task."""
        outcomes, passed_on = page.outcomes, dict[str, Outcome]()
        if task.on_fallback:
            outcomes = {account: _of_both(task.passed_on.get(account), last) for account, last in outcomes.items()}
        else:
            passed_on = {
                account: outcome
                for account, outcome in outcomes.items()
                if outcome.state in self.fallback_on and outcome != WITHHELD
            }
            outcomes = {account: outcome for account, outcome in outcomes.items() if account not in passed_on}
        waiting = {account: first for account, first in (task.passed_on | passed_on).items() if account not in outcomes}
        following = page.next and replace(page.next, on_fallback=task.on_fallback, passed_on=waiting)
        if following is None and waiting:
            following = Task(list(waiting)[: fallback.accounts_per_task], fallback.first_part, None, True, waiting)
        return replace(page, outcomes=outcomes, passed_on=passed_on, next=following)


def sources_of(space: Workspace, layers: Sequence[str]) -> dict[str, Sources]:
    for name in layers:
        if space.blueprint.all_rule_sets(name).count(Rules()) > len(space.config.layers[name].sources):
            text = "without `parser` rules its pages are only archived. `layercrawl try` helps to write them."
            space.reporter.note(space.source.describe(("layers", name), text))
    naming = space.blueprint.naming
    return {
        name: open_sources(name, space.config, space.source, naming, space.scratch, space.reporter) for name in layers
    }


def open_sources(
    layer: str,
    config: Config,
    source: Source,
    naming: Naming,
    scratch: Path,
    reporter: Reporter,
    *,
    is_trial: bool = False,
) -> Sources:
    """Raises ConfigError for all that can be found wrong without a request."""
    settings, connectors = config.layers[layer], []
    direction, max_pages = wishes(config, layer)
    queries, seeds = written_seeds(config, naming, layer)
    for key, each in settings.sources.items():
        if isinstance(each, Unusable):
            raise ConfigError(each.problem)
        context = Context(
            layer,
            source.path.parent,
            scratch,
            naming,
            config.window_of(settings),
            direction,
            reporter,
            source.variables,
            can_fall_back=key == "connector" and settings.fallback is not None and "failed" in settings.fallback_on,
            is_trial=is_trial,
            max_pages=max_pages,
            queries=queries,
            written_seeds=seeds,
        )
        try:
            connectors.append(plugin("connectors", each.type)(each, context))
            connectors[-1].prepare()
        except ConfigError as error:
            raise source.error(("layers", layer, key), str(error)) from None
    return Sources(connectors[0], connectors[1] if settings.fallback else None, settings.fallback_on)


def _batches(names: list[str], size: int) -> list[list[str]]:
    return [names[start : start + size] for start in range(0, len(names), size)]


def _without(page: Page, accounts: Collection[str], reason: str) -> Page:
    left = [account for account in (page.next.accounts if page.next else ()) if account not in accounts]
    outcomes = page.outcomes | dict.fromkeys(accounts, Outcome("rejected", reason))
    return replace(page, outcomes=outcomes, next=replace(page.next, accounts=left) if page.next and left else None)


def _of_both(first: Outcome | None, last: Outcome) -> Outcome:
    if first is None or last.state in ("fetched", "rejected"):
        return last
    # That the fallback lacks an account does not show that it is gone.
    return Outcome(first.state if last.state == "missing" else last.state, f"{first.reason}; fallback: {last.reason}")


async def _guarded(connector: Connector[Any], task: Task, session: Session, number: int) -> Page:
    try:
        page = await connector.fetch(task, session)
    except (Paused, LayercrawlError):
        raise
    except (OSError, sqlite3.Error, MemoryError) as error:  # this machine's trouble, not the account's
        raise Paused(f"{type(error).__name__}: {error}") from error
    except Exception as error:
        reason = Secrets(connector.settings, connector.context.variables).scrub(f"{type(error).__name__}: {error}")
        return _give_up(Page(task, b""), f"the connector failed with {reason}"[:300])
    if page.next and (page.next == task or number >= PAGES - 10_000):
        return _give_up(page, "the pages never end")
    return page


def _give_up(page: Page, reason: str) -> Page:
    has_read_some = len(page.task.accounts) == 1 and (page.task.cursor is not None or bool(page.body))
    outcome = Outcome("fetched", reason, truncated=True) if has_read_some else Outcome("failed", reason)
    return replace(page, outcomes=dict.fromkeys(page.task.accounts, outcome) | page.outcomes, next=None)
