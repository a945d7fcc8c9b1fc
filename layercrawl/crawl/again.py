"""Plans a hop that reads known accounts again: to bring them up to date, or because they have failed."""

from collections.abc import Mapping
from datetime import UTC, datetime, timedelta

from msgspec.structs import replace

from layercrawl.archive.journal import REFRESH, NewTask
from layercrawl.crawl.sampling import Plan
from layercrawl.crawl.sources import Sources
from layercrawl.graph.database import Database
from layercrawl.naming import id_of, make_key
from layercrawl.sampling.base import Pick


def refreshing(database: Database, sources: Mapping[str, Sources], older_than: float) -> Plan:
    plan, before = Plan(), datetime.now(UTC) - timedelta(seconds=older_than)
    for layer, own in sources.items():
        rows = database.rows("read/stale", layer=layer, before=before)[0]["rows"] if own.connector.has_source else []
        read_until = {id_of(key): datetime.fromtimestamp(at / 1000, UTC) for key, at in rows}
        for task in own.tasks(list(read_until)):
            since = min(read_until[name] for name in task.accounts) + timedelta(microseconds=1)
            picks = [Pick(make_key(layer, name), None) for name in task.accounts]
            plan.tasks.append(NewTask(layer, own.connector.settings.type, replace(task, since=since), picks, REFRESH))
        plan.idle |= {} if rows else {layer: "no account was last fetched so long ago"}
    return plan


def retrying(database: Database, sources: Mapping[str, Sources], states: list[str]) -> Plan:
    plan = Plan()
    for layer, own in sources.items():
        found = database.rows("read/failed", layer=layer, states=states)[0]
        accounts, messages = ([id_of(key) for key in found[name]] for name in ("accounts", "messages"))
        tasks = [*own.traces(messages), *own.tasks(accounts)] if own.connector.has_source else []
        for task in tasks:
            picks = [Pick(make_key(layer, name), None) for name in task.accounts if task.is_about_accounts]
            plan.tasks.append(NewTask(layer, own.connector.settings.type, task, picks))
        plan.idle |= {} if tasks else {layer: f"no account is {' or '.join(states)}"}
    return plan
