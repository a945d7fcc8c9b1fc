"""Shows what each rule makes of records: for one account on trial, or to find the rules that match nothing."""

import re
from collections import Counter
from collections.abc import Container, Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from layercrawl.config.source import Place
from layercrawl.connectors.base import Outcome, Page
from layercrawl.errors import ConfigError
from layercrawl.naming import Naming, layer_of
from layercrawl.parsing.parser import Parser
from layercrawl.parsing.rows import AUTHORSHIP, Batch, Record
from layercrawl.parsing.rules import AccountRule, MessageRule, Rules
from layercrawl.replay.blueprint import built_in_rules
from layercrawl.replay.reading import Assembly

SHOWN_OF_A_REPLY = 1000


@dataclass(frozen=True)
class RuleResult:
    rule: str
    is_built_in: bool
    made: list[dict[str, Any]]
    problems: list[str]


@dataclass(frozen=True)
class Trial:
    key: str
    outcome: Outcome
    source: str
    replies: list[dict[str, Any]]  # url and status; and the start of the text, where it gave no record
    records: list[Any]
    rules: list[RuleResult]


def _described(place: Place, rule: Rules) -> tuple[str, str]:
    """A single rule in words, and the path at which it starts."""
    if rule.edges:
        each, field = rule.edges[0].each, rule.edges[0].target[0].field
        return f"edges to {field}{f' in each of {each}' if each else ''}", each or field
    listing: list[AccountRule | MessageRule] = [*rule.accounts, *rule.messages]
    paths = [*(value.field for value in rule.node.values()), *(each.each or each.id.field for each in listing)]
    subject = f"node.{place[1]}" if rule.node else str(place[0])
    return (f"{subject} from {paths[0]}", paths[0]) if paths else (subject, "")


def try_rules(key: str, pages: list[Page], own_rules: Rules, naming: Naming) -> Trial:
    layer, assembly, last = layer_of(key), Assembly(), pages[-1]
    records = [record for page in pages for record in assembly.records(page)]
    results = []
    for rules in (own_rules, built_in_rules(last.connector)):
        for place, rule in rules.singly():
            unreadable, made, problems = Counter[str](), [], []
            try:
                made = _made(Parser(layer, [rule], naming, unreadable), records)
            except ConfigError as error:
                problems.append(str(error))
            problems += [f"could not read {what}" for what in unreadable]
            results.append(RuleResult(_described(place, rule)[0], rules is not own_rules, made, problems))
    replies = [
        {"url": page.url, "status": page.status}
        | ({"text": page.body[:SHOWN_OF_A_REPLY].decode("utf-8", "replace")} if _is_unread(page) else {})
        for page in pages
        if page.url or (page.body and _is_unread(page))
    ]
    return Trial(
        key, next(iter(last.outcomes.values())), last.source, replies, [each.data for each in records], results
    )


def _is_unread(page: Page) -> bool:
    endings = (*page.outcomes.values(), *page.passed_on.values())
    return (page.status or 0) >= 400 or any(outcome.state != "fetched" for outcome in endings)


def silent_rules(
    layer: str, rules: Rules, naming: Naming, records: Iterable[Record], unasked: Container[str]
) -> list[tuple[Place, str]]:
    """The rules that make nothing of any record, if there is one. Reads only until each has matched.

    Rules on the `unasked` tables are left out.
    """
    left = {
        place: (rule, Parser(layer, [rule], naming, Counter()))
        for place, rule in rules.singly()
        if re.split(r"[.\[]", _described(place, rule)[1])[0] not in unasked
    }
    has_records = False
    for record in records if left else ():
        has_records = True
        left = {place: pair for place, pair in left.items() if not _made(pair[1], [record])}
        if not left:
            break
    return [(place, _described(place, rule)[0]) for place, (rule, _) in left.items() if has_records]


def _made(parser: Parser, records: list[Record]) -> list[dict[str, Any]]:
    batch = Batch(0)
    for record in records:
        parser.parse(record, 0, datetime.now(UTC), batch)
    nodes = [
        *batch.accounts.items(),
        *batch.hearsay.items(),
        *((key, row.hearsay | row.facts) for key, row in batch.messages.items()),
        *(
            (key, {"also": [name for name in (each.id_key, each.main, *each.aliases) if name]})
            for key, each in batch.claims.items()
        ),
    ]
    made: list[dict[str, Any]] = [
        {
            "node": key,
            "properties": {name: value for name, value in props.items() if name not in ("page", "hop", "fetched_at")},
        }
        for key, props in nodes
        if props
    ]
    return made + [
        {
            "source": source,
            "role": shape.role,
            "kind": kind,
            "target": target,
            "weight": weight,
            "properties": props or {},
        }
        for shape, edges in batch.edges.items()
        if shape != AUTHORSHIP
        for (source, target, kind), (weight, _, props) in edges.items()
    ]
