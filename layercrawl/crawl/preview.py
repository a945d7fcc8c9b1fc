"""What the next hop would fetch, and cost. Nothing here makes a request."""

from typing import Any

from layercrawl.archive.ledger import Ledger
from layercrawl.crawl.budget import UNLIMITED
from layercrawl.crawl.reports import NextHop
from layercrawl.crawl.selecting import Scope, Selector
from layercrawl.graph.topology import KEYS_PER_STEP
from layercrawl.naming import make_key
from layercrawl.sampling.base import Round
from layercrawl.sampling.samplers import Snowball
from layercrawl.workspace import Workspace


def expected(selector: Selector, scope: Scope, space: Workspace) -> dict[str, NextHop]:
    """Requests and time are those of the accounts fetched so far, in proportion."""
    ledger, upcoming = Ledger(space.journal), {}
    interrupted = {layer: space.journal.tasks("open", layer) for layer in scope.layers}
    plan = selector.first_round(scope.without({layer for layer, tasks in interrupted.items() if tasks}))
    for layer in scope.layers:
        tasks = [task.next for task in interrupted[layer] if task.next and task.size]
        tasks += [task.task for task in plan.tasks if task.layer == layer]
        keys = list(
            dict.fromkeys(make_key(layer, name) for task in tasks for name in (*task.accounts, *task.passed_on))
        )
        used, requests, seconds = ledger.used(layer), None, None
        if finished := used.accounts - ledger.pending().get(layer, 0):
            rate = selector.sources[layer].connector.requests_per_second
            requests = round(len(keys) * used.requests / finished)
            seconds = len(keys) * max(used.time, used.requests / rate if rate else 0) / finished
        upcoming[layer] = NextHop(keys, requests, seconds, len(selector.untraced(layer)), plan.idle.get(layer))
    return upcoming


def candidates(layer: str, selected: list[str], space: Workspace) -> list[dict[str, Any]]:
    """Every candidate of the layer, described for a coder: the selected ones first, and the most referred to."""
    everyone = Snowball(type="snowball", direction=space.config.layers[layer].sampler.direction)
    picks = everyone.select(Round(space.database.rows, layer, space.config.random_seed, 0, UNLIMITED, None)).picks
    chosen, keys = set(selected), list(dict.fromkeys([*selected, *(pick.key for pick in picks)]))
    rows = [
        row | {"include": "yes" if row["key"] in chosen else None}
        for start in range(0, len(keys), KEYS_PER_STEP)
        for row in space.database.rows("read/candidates", keys=keys[start : start + KEYS_PER_STEP])[0]["rows"]
    ]
    return sorted(rows, key=lambda row: (row["include"] is None, -row["referrer_count"], row["key"]))
