"""Prints a trial: the records on the left, and what each rule made of them on the right."""

import json
import sys
from dataclasses import asdict
from typing import Any

import msgspec
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from layercrawl.cli.formats import for_json, print_json
from layercrawl.cli.terminal import printable
from layercrawl.crawl.trial import RuleResult, Trial
from layercrawl.parsing.fields import as_text

ITEMS_SHOWN = 3
RESULTS_SHOWN = 8
LONGEST_TEXT = 200


def print_trial(trial: Trial, *, as_json: bool) -> None:
    if as_json:
        print_json(asdict(trial) | {"outcome": msgspec.to_builtins(trial.outcome)})
        return
    console = Console(width=None if sys.stdout.isatty() else 200, markup=False, emoji=False, highlight=False)
    reason = f" ({trial.outcome.reason})" if trial.outcome.reason else ""
    console.print(_safe(f"{trial.key}: {trial.outcome.state}{reason}, from {trial.source}. Nothing is stored."))
    for reply in trial.replies:
        lines = [f"  {reply['status'] or 'no reply'} {reply['url']}"] * bool(reply["url"])
        console.print(_safe("\n".join([*lines, *filter(None, [reply.get("text")])])), soft_wrap=True)
    if trial.records:
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for title in ("Records (long lists are shortened; --json shows all)", "What each rule made of them"):
            table.add_column(title, overflow="fold")
        records = (json.dumps(_shortened(record), indent=2, ensure_ascii=False) for record in trial.records)
        results = [_result(result) for result in trial.rules if result.made or not result.is_built_in]
        results = results or [Text("This layer has no `parser` rules yet.")]
        table.add_row(_safe("\n".join(records)), Text("\n").join(results))
        console.print(table)


def _result(result: RuleResult) -> Text:
    text = _safe(f"{result.rule}{' (built in)' * result.is_built_in}\n", "bold")
    shown = ITEMS_SHOWN if result.is_built_in else RESULTS_SHOWN
    for made in result.made[:shown]:
        props = json.dumps(_shortened(for_json(made["properties"])), ensure_ascii=False) if made["properties"] else ""
        subject = made.get("node") or "{source} -[{kind}, weight {weight}]-> {target}".format(**made)
        text.append(_safe(f"  {subject} {props}\n"))
    if len(result.made) > shown:
        text.append(f"  and {len(result.made) - shown:,} more\n")
    for problem in result.problems or ["matched nothing"] * (not result.made):
        text.append(_safe(f"  {problem}\n", "yellow"))
    return text


def _shortened(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _shortened(item) for name, item in value.items()}
    if isinstance(value, list):
        more = [f"... and {len(value) - ITEMS_SHOWN:,} more"] * (len(value) > ITEMS_SHOWN)
        return [*map(_shortened, value[:ITEMS_SHOWN]), *more]
    return f"{value[:LONGEST_TEXT]}..." if isinstance(value, str) and len(value) > LONGEST_TEXT else value


def _safe(text: str, style: str = "") -> Text:
    return Text(printable(as_text(text)), style)
