"""What a hop, a run and `status` tell the researcher."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from layercrawl.archive.ledger import Ledger
from layercrawl.connectors.base import SEARCH, TRACE
from layercrawl.graph.database import Database
from layercrawl.graph.status import count_by_hop

STATES = ("fetched", "missing", "private", "failed", "selected", "discovered")


@dataclass(frozen=True)
class LayerReport:
    states: Counter[str]
    requests: int
    cut_short: dict[str, str]  # by account, the reason
    missing: dict[str, str]
    failed: dict[str, str]
    traced: Counter[str]  # linked messages whose author was looked up, by outcome
    passed_on: int  # accounts that went to the fallback
    opted_out: int  # accounts that were left out for it, also from others' lists
    searched: dict[str, str | None]  # by query, why it was cut short


@dataclass(frozen=True)
class HopReport:
    hop: int | None  # None if there was nobody to fetch, and no hop was used
    layers: dict[str, LayerReport] = field(default_factory=dict)
    added: dict[str, int] = field(default_factory=dict)  # accounts, messages, edges
    idle: dict[str, str] = field(default_factory=dict)  # the layers that sat out, and why
    paused: dict[str, str] = field(default_factory=dict)  # the layers that could not finish, and why
    pending: dict[str, int] = field(default_factory=dict)
    is_open: bool = False  # no layer could go on; the next command finishes this hop
    # The paused layers that time may mend, unlike those whose budget is spent; and until when, if they know.
    waiting: dict[str, datetime | None] = field(default_factory=dict)


@dataclass(frozen=True)
class NextHop:
    accounts: list[str]  # keys
    most: int  # in the whole hop, where further rounds follow that of `accounts`
    requests: int
    seconds: float
    is_lower_bound: bool  # while no account has been fetched to go by
    untraced: int  # linked messages whose authors the hop looks up first
    idle: str | None  # why it fetches nobody
    searches: list[str]  # the queries that it first searches for seeds


@dataclass(frozen=True)
class RunReport:
    hops: list[HopReport]
    stopped: dict[str, str]  # by layer, why
    next_hop: dict[str, NextHop] = field(default_factory=dict)  # where no stop condition is set


def layer_reports(ledger: Ledger, hop: int) -> dict[str, LayerReport]:
    requests = {spent.layer: spent.requests for spent in ledger.spending() if spent.hop == hop}
    reports = {}
    for layer in ledger.shares(hop):
        traced = Counter[str](outcome.state for _, outcome in ledger.outcomes(hop, layer, TRACE))
        searched = {query: outcome.reason for query, outcome in ledger.outcomes(hop, layer, SEARCH)}
        aside = (ledger.passed_on(hop, layer), ledger.opted_out(hop, layer))
        report = LayerReport(Counter(), requests.get(layer, 0), {}, {}, {}, traced, *aside, searched)
        reports[layer] = report
        for account, outcome in ledger.outcomes(hop, layer):
            report.states[outcome.state] += 1
            named = (
                report.cut_short
                if outcome.truncated
                else {"missing": report.missing, "failed": report.failed}.get(outcome.state)
            )
            if named is not None:
                named[account] = outcome.reason or ""
    return reports


def status(database: Database, ledger: Ledger, layers: list[str], edge_filtered: list[str]) -> dict[str, Any]:
    counts = count_by_hop(database, edge_filtered)
    for spent in ledger.spending():
        counts[spent.layer, spent.hop]["requests"] = spent.requests

    def shaped(count: Counter[str]) -> dict[str, Any]:
        return {
            "accounts": {state: count[state] for state in STATES},
            **{name: count[name] for name in ("truncated", "messages", "edges", "requests")},
            "rejected": {name: count[f"rejected_{name}"] for name in ("accounts", "messages", "edges")},
        }

    by_layer = {}
    for layer in dict.fromkeys([*layers, *sorted(layer for layer, _ in counts)]):
        hops = sorted((hop for name, hop in counts if name == layer), key=lambda hop: (hop is None, hop))
        total = sum((counts[layer, hop] for hop in hops), Counter[str]())
        by_layer[layer] = shaped(total) | {"hops": [{"hop": hop} | shaped(counts[layer, hop]) for hop in hops]}
    return {"hops": ledger.last_hop(), "open_hop": ledger.open_hop(), "layers": by_layer}
