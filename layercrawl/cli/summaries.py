"""Reports, in words."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from layercrawl.crawl.reports import STATES, HopReport, NextHop, RunReport
from layercrawl.export.exporting import Exported
from layercrawl.graph.queries import Table
from layercrawl.reporting import counted

if TYPE_CHECKING:
    from layercrawl.crawl.importing import ImportReport

NAMES_SHOWN = 10
KEYS_SHOWN = 30


def totals(numbers: dict[str, int]) -> str:
    return ", ".join(counted(number, name.removesuffix("s")) for name, number in numbers.items())


def import_lines(report: "ImportReport") -> Iterator[str]:
    what = f"{report.format} data of {counted(report.accounts, 'account')}"
    if report.hop is None:
        yield f"Nothing new: this {what} is in {report.layer} already."
    else:
        yield f"Hop {report.hop}: imported {what} into {report.layer}"
        yield f"  new in the graph: {totals(report.added)}"
    if left_out := sum(report.skipped.counts.values()):
        yield f"  {counted(left_out, 'item')} left out, as noted above"


def hop_lines(report: HopReport) -> Iterator[str]:
    if report.hop is None:
        yield "Nothing to fetch, so no hop was used."
    else:
        yield f"Hop {report.hop}{' is paused' if report.is_open else ''}"
    for name, layer in report.layers.items():
        words = dict(zip(STATES, STATES, strict=True)) | {"rejected": "rejected before being read in full"}
        outcomes = [f"{layer.states[state]:,} {word}" for state, word in words.items() if layer.states[state]]
        outcomes = outcomes or ["0 fetched"] * (not layer.traced)
        if layer.traced:
            lost = layer.traced.total() - layer.traced["fetched"]
            outcomes.append(
                f"{counted(layer.traced['fetched'], 'linked message')} traced" + f", {lost:,} not" * bool(lost)
            )
        yield f"  {name}: {', '.join(outcomes)} ({counted(layer.requests, 'request')})"
        for query, why in layer.searched.items():
            yield f'    searched for "{query}"' + f", cut short: {why}" * bool(why)
        if layer.opted_out:
            yield f"    {counted(layer.opted_out, 'account')} left out, having opted out of being collected"
        if lacking := sum(reason.startswith("not in ") for reason in layer.missing.values()):
            yield f"    its source lacks {lacking / layer.states.total():.0%} of the selected accounts"
        if layer.passed_on:
            yield f"    {counted(layer.passed_on, 'account')} went to the fallback"
        yield from _named("cut short", layer.cut_short, "a.truncated")
        yield from _named("missing", layer.missing, "a.state = 'missing'")
        yield from _named("failed", layer.failed, "a.state = 'failed'")
        if name in report.paused:
            what = f"{counted(report.pending[name], 'account')} pending" if name in report.pending else "paused"
            yield f"    {what}: {report.paused[name]}"
    for name, why in report.idle.items():
        yield f"  {name}: {why}"
    if report.hop is not None:
        yield f"  new in the graph: {totals({name: max(number, 0) for name, number in report.added.items()})}"


def _named(what: str, reasons: dict[str, str], condition: str) -> Iterator[str]:
    by_reason = defaultdict(list)
    for account, reason in reasons.items():
        by_reason[reason].append(account)
    for reason, accounts in sorted(by_reason.items(), key=lambda item: -len(item[1]))[:NAMES_SHOWN]:
        more = f" and {len(accounts) - NAMES_SHOWN:,} more" if len(accounts) > NAMES_SHOWN else ""
        yield f"    {what}, {reason}: {', '.join(sorted(accounts)[:NAMES_SHOWN])}{more}"
    if len(reasons) > NAMES_SHOWN:
        yield f'    all {what}: layercrawl query "MATCH (a:Account) WHERE {condition} RETURN a.key, a.reason"'


def run_lines(report: RunReport) -> Iterator[str]:
    yield f"Stopped after hop {report.hops[-1].hop}." if report.hops else "Nothing to do."
    for layer, why in report.stopped.items():
        if upcoming := report.next_hop.get(layer):
            why = _outlook(upcoming)
        yield f"  {layer}: {why}"
    if report.next_hop:
        yield "No `stop` is set, so `run` fetches only seeds. Go on with `layercrawl hop`, or add `stop: {hops: 3}`."


def dry_run_lines(upcoming: dict[str, NextHop], output: Path | None, profiles: bool) -> Iterator[str]:
    for layer, each in upcoming.items():
        yield f"{layer}: {each.idle or _outlook(each)}"
        yield from (f"  {key}" for key in sorted(each.accounts)[:KEYS_SHOWN])
        if len(each.accounts) > KEYS_SHOWN:
            yield f"  and {len(each.accounts) - KEYS_SHOWN:,} more{'' if output else '; --output FILE lists all'}"
        yield from (f'  It first searches for "{query}", whose authors are not listed yet.' for query in each.searches)
        if each.untraced:
            yield f"  It first traces {counted(each.untraced, 'linked message')}, whose authors are not listed yet."
    if output:
        yield f"Wrote {output}. Put yes or no under `include` and save it; the next hop fetches those with yes."
        if not profiles:
            yield "It has the bios that are known. With --profiles, the platform is asked for the others."


def _outlook(upcoming: NextHop) -> str:
    about, first = "at least" if upcoming.is_lower_bound else "about", counted(len(upcoming.accounts), "account")
    whom = first if upcoming.most <= len(upcoming.accounts) else f"{first} first and up to {upcoming.most:,} in all"
    cost = f"with {about} {counted(upcoming.requests, 'request')}, in {about} {_duration(upcoming.seconds)}"
    return f"the next hop would fetch {whom}, {cost}"


def _duration(seconds: float) -> str:
    for unit, length in (("day", 86_400), ("hour", 3600), ("minute", 60)):
        if seconds >= 2 * length:
            return counted(round(seconds / length), unit)
    return counted(max(1, round(seconds)), "second")


def export_lines(exported: Exported) -> Iterator[str]:
    nodes = counted(exported.nodes, exported.holds.removesuffix("s"))
    noun = "edge" if "messages" in exported.holds else "tie"
    edges = "" if exported.edges is None else f" and {counted(exported.edges, noun)}"
    files = " and ".join(map(str, exported.files))
    yield f"Wrote {files}: {nodes} ({exported.never_fetched:,} of them not fetched){edges}."
    if exported.never_fetched:
        yield "  What was not fetched has not been judged by filters, and its ties are only partly seen. See --fetched."
    yield f"  Its options and counts are in {exported.record.name}."


def status_table(layer: dict[str, Any]) -> Table:
    """A column for each hop would grow without end, so hops are rows, and columns of zeros are left out."""
    labelled = [(each["hop"] or "none yet", each) for each in layer["hops"]] + [("all", layer)]
    rows = [
        {"hop": label, **each["accounts"], "cut short": each["truncated"]}
        | {name: each[name] for name in ("messages", "edges", "requests")}
        | {f"rejected\n{name}": number for name, number in each["rejected"].items()}
        for label, each in labelled
    ]
    columns = [name for name, total in rows[-1].items() if total or name == "fetched"]
    return Table(columns, [[row[name] for name in columns] for row in rows])
