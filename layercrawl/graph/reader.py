"""Reads the nodes and edges of a cut, as they are stored."""

from collections.abc import Callable, Iterator
from datetime import datetime
from itertools import compress
from operator import itemgetter
from typing import Any, NamedTuple

from layercrawl.graph import paging
from layercrawl.graph.cut import Cut
from layercrawl.graph.database import Database
from layercrawl.graph.queries import plain
from layercrawl.graph.sample import Sample
from layercrawl.parsing.rows import Label, Props
from layercrawl.statements import statement

NODE_LOAD = "10"
EDGE_LOAD = "2 + COUNT { (node)-->() }"
STORED_EDGE_LOAD = "2 + 5 * COUNT { (node)-->() }"
# The driver takes longer to unpack one time than all the rest of a node, so the usual ones travel as text.
_TIMES: dict[Label, tuple[str, ...]] = {
    "Account": ("fetched_at", "covered_from", "covered_until", "created_at"),
    "Message": ("fetched_at", "published_at"),
}
_PLAIN_ALREADY = {str, int, float, bool}


class StoredEdge(NamedTuple):
    source: str
    target: str
    kind: str
    role: str
    leads_to_message: bool
    at: datetime | None
    properties: Props


class Reader:
    def __init__(self, database: Database, cut: Cut, sample: Sample | None = None) -> None:
        self.cut = cut
        self._sample = sample
        self._database = database
        self._parameters = cut.parameters | database.rows("export/sizes")[0]

    def account_keys(self, load: str) -> Iterator[list[Any]]:
        keys = paging.keys(self._database, "Account", self.cut.keeps_account("node"), load, self._parameters)
        return (pair for pair in keys if pair[0] in self._sample.accounts) if self._sample else keys

    def message_keys(self, kept: Callable[[str], str], load: str) -> Iterator[list[Any]]:
        return paging.keys(self._database, "Message", kept("node"), load, self._parameters)

    def accounts(self, keys: list[str]) -> list[Props]:
        return self._nodes("Account", "accounts", keys=keys)

    def messages(self, keys: list[str], *, with_targets: bool) -> list[Props]:
        return self._nodes("Message", "messages", keys=keys, with_targets=with_targets)

    def actors(self) -> list[tuple[Props, dict[str, int]]]:
        """Each actor that has accounts in the cut, with those and their loads."""
        rows = self._value("actors", {"Kept": self.cut.keeps_account("node"), "Load": EDGE_LOAD})
        if sample := self._sample:
            rows = [(actor, [pair for pair in accounts if pair[0] in sample.accounts]) for actor, accounts in rows]
        actors = [(_known(actor), dict(sorted(accounts))) for actor, accounts in rows if accounts]
        return sorted(actors, key=lambda pair: pair[0]["key"])

    def ties(self, keys: list[str], *, with_days: bool, with_rejected: bool) -> list[list[Any]]:
        """Columns of sources, targets, kinds, weights and perhaps days. Rows of one tie are still to be summed."""
        cut = self.cut.model_copy(update={"rejected": with_rejected})
        slots = {"Source": cut.keeps_account("account"), "Target": cut.keeps_account("other")}
        if with_days or with_rejected:
            text = statement("export/counted_ties", Everything=str(with_rejected), Dated=str(with_days), **slots)
        else:
            text = statement("export/ties", **slots)
        columns = list(self._database.record(text, keys=keys, **self._parameters).values())[: 4 + with_days]
        if self._sample:
            is_sampled = list(map(self._sample.has_tie, *columns[:3]))
            return [list(compress(column, is_sampled)) for column in columns]
        return columns

    def edges(self, label: Label, keys: list[str]) -> list[StoredEdge]:
        ends = {"Account": self.cut.keeps_account("target"), "Message": self.cut.keeps_network_message("target")}
        rows = self._value("edges", {"Label": label, **ends}, keys=keys)
        rows.sort(key=itemgetter(0, 4, 1, 2, 3))
        return [StoredEdge._make([*row, at and _time(at), _known(props)]) for *row, at, props in rows]

    def shared_keys(self) -> set[str]:
        return set(self._value("shared_keys"))

    def posted(self, keys: list[str], property_: str, *, with_links: bool) -> list[tuple[str, list[Any], list[str]]]:
        """For each message of these accounts: its author, the property's values, and the nodes that it links."""
        slots = {"Kept": self.cut.keeps_dated_message("node")}
        return list(self._value("posted", slots, keys=keys, property=property_, with_links=with_links))

    def _nodes(self, label: Label, name: str, **parameters: Any) -> list[Props]:
        as_text = (
            "{0}: CASE WHEN node.{0} IS :: ZONED DATETIME NOT NULL THEN {{at: toString(node.{0})}} ELSE node.{0} END"
        )
        rows = self._value(name, {"Times": ", ".join(map(as_text.format, _TIMES[label]))}, **parameters)
        return [_known(row) for row in rows]

    def _value(self, name: str, slots: dict[str, str] | None = None, /, **parameters: Any) -> Any:
        text = statement(f"export/{name}", **slots or {})
        return next(iter(self._database.record(text, **self._parameters, **parameters).values()))


def _known(props: Props) -> Props:
    return {
        name: value if type(value) in _PLAIN_ALREADY else _time(value["at"]) if type(value) is dict else plain(value)
        for name, value in props.items()
        if value is not None
    }


def _time(text: str) -> datetime:
    return datetime.fromisoformat(text.partition("[")[0])
