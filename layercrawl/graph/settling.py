"""Brings filters' verdicts and ties up to date for what a write touched, and for nothing else."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from layercrawl.graph.database import Transaction
from layercrawl.graph.filters import Criteria, judge
from layercrawl.parsing.rows import Label
from layercrawl.statements import statement


@dataclass
class Touched:
    accounts: set[str] = field(default_factory=set)  # to judge
    messages: set[str] = field(default_factory=set)  # to judge with their edges; their authors' ties are recomputed
    edge_sources: set[str] = field(default_factory=set)  # accounts whose edges are to be judged
    tie_sources: set[str] = field(default_factory=set)
    annotated: set[str] = field(default_factory=set)  # to judge even on a layer with no filter, for their `include`

    def add_referrers(self, tx: Transaction, label: Label, keys: list[str]) -> None:
        if keys:
            self.add_sources(tx.run(statement("write/referrers", Label=label), keys=keys)[0])

    def add_sources(self, found: Mapping[str, list[str]]) -> None:
        """The `accounts` and `messages` whose edges have changed."""
        self.messages.update(found["messages"])
        self.edge_sources.update(found["accounts"])
        self.tie_sources.update(found["accounts"])


def settle(tx: Transaction, touched: Touched, filters: Mapping[str, Criteria], *, afresh: bool = False) -> None:
    """`afresh` also clears the verdicts of rules that are gone."""
    judge(tx, filters, "accounts", "Account", touched.annotated, even_without_rules=True)
    judge(tx, filters, "accounts", "Account", touched.accounts - touched.annotated, even_without_rules=afresh)
    judge(tx, filters, "messages", "Message", touched.messages, even_without_rules=afresh)
    judge(tx, filters, "edges", "Account", touched.edge_sources, even_without_rules=afresh)
    judge(tx, filters, "edges", "Message", touched.messages, even_without_rules=afresh)
    authors = tx.value(statement("write/authors"), keys=list(touched.messages)) if touched.messages else []
    if sources := touched.tie_sources.union(authors):
        tx.run(statement("write/ties", Everything="false", Dated="false"), keys=sorted(sources))
