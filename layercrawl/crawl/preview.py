"""What the next hop would fetch, and cost. Nothing here makes a request."""

from typing import Any

from layercrawl.archive.ledger import Ledger
from layercrawl.archive.samples import Samples
from layercrawl.crawl.budget import Budget
from layercrawl.crawl.reports import NextHop
from layercrawl.crawl.selecting import Scope, Selector
from layercrawl.graph.topology import KEYS_PER_STEP
from layercrawl.naming import make_key
from layercrawl.sampling.base import UNLIMITED, Round
from layercrawl.sampling.slots import slots_of
from layercrawl.sampling.spreading import Snowball
from layercrawl.workspace import Workspace


def expected(selector: Selector, scope: Scope, space: Workspace) -> dict[str, NextHop]:
    """Requests and time are those of the accounts fetched so far, in proportion."""
    ledger, upcoming = Ledger(space.journal), {}
    interrupted = {layer: space.journal.tasks("open", layer) for layer in scope.layers}
    plan = selector.first_round(scope.without({layer for layer, tasks in interrupted.items() if tasks}))
    for layer in scope.layers:
        tasks = [task.next for task in interrupted[layer] if task.next and task.size]
        tasks += [task.task for task in plan.tasks if task.layer == layer]
        chosen = {task.slot for task in plan.tasks if task.layer == layer and task.slot}
        keys = list(
            dict.fromkeys(make_key(layer, name) for task in tasks for name in (*task.accounts, *task.passed_on))
        )
        walks = (slot.sampler.per_hop or 0 for slot in slots_of(space.config) if slot.name in chosen)
        most = min(max(len(keys), sum(walks)), Budget(space.config, layer, ledger).room(0, 0)) if chosen else len(keys)
        used, rate = ledger.used(layer), selector.sources[layer].connector.requests_per_second
        if finished := used.accounts - ledger.pending().get(layer, 0):
            requests = round(most * used.requests / finished)
            seconds = most * max(used.time, used.requests / rate if rate else 0) / finished
        else:
            requests = len(tasks) + most - len(keys)
            seconds = requests / rate if rate else 0
        untraced, idle = len(selector.untraced(layer)), plan.idle.get(layer)
        searches = [task.accounts[0] for task in selector.searches(layer)]
        upcoming[layer] = NextHop(keys, most, requests, seconds, not finished, untraced, idle, searches)
    return upcoming


def candidates(layer: str, selected: list[str], space: Workspace) -> list[dict[str, Any]]:
    """Every candidate of the layer, described for a coder: the selected ones first, and the most referred to."""
    picks = []
    for slot in slots_of(space.config):
        if layer in slot.layers:
            own, samples = slot.sampler, Samples(space.journal.store)
            everyone = Snowball(type="snowball", direction=own.followed, kinds=own.kinds, from_layers=own.from_layers)
            round_ = Round(space.database, samples, everyone, "", [layer], 0, 0, UNLIMITED, None, space.folder)
            picks += everyone.select(round_).picks
    chosen, keys = set(selected), list(dict.fromkeys([*selected, *(pick.key for pick in picks)]))
    rows = [
        row | {"include": "yes" if row["key"] in chosen else None}
        for start in range(0, len(keys), KEYS_PER_STEP)
        for row in space.database.rows("read/candidates", keys=keys[start : start + KEYS_PER_STEP])[0]["rows"]
    ]
    return sorted(rows, key=lambda row: (row["include"] is None, -row["referrer_count"], row["key"]))
