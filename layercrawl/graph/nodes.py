"""Finds, creates and updates the nodes of one label."""

import time
from typing import Any, NamedTuple

from layercrawl.draws import draw
from layercrawl.graph.database import Transaction
from layercrawl.graph.layout import node_row
from layercrawl.naming import Naming
from layercrawl.parsing.rows import Label, Props
from layercrawl.statements import statement

MOST_REMEMBERED = 300_000
TRUSTED_FOR = 0.1  # seconds, which only the rounds of a walk follow each other within


def from_key(label: Label, key: str, naming: Naming) -> Props:
    """The properties that follow from a node's key."""
    layer, _, identifier = key.partition(":")
    if label == "Message":
        return {"key": key, "layer": layer, "url": naming.message_url(key)}
    return {"key": key, "layer": layer, "handle": identifier, "url": naming.account_url(key), "draw": draw(key)}


class Nodes(NamedTuple):
    ids: dict[str, int]  # Neo4j's own, by key
    new: set[str]


class NodeWriter:
    """Remembers nodes' ids, since looking keys up again and again would be a fifth of all writing."""

    def __init__(self, label: Label, naming: Naming) -> None:
        self._label = label
        self._naming = naming
        self._ids: dict[str, int] = {}
        self._expected_count = 0
        self._trusted_until = 0.0

    def write(
        self, tx: Transaction, keys: list[str], facts: dict[str, Props], hearsay: dict[str, Props], hop: int
    ) -> Nodes:
        if not keys:
            return Nodes({}, set())
        absent = self._find(tx, keys)
        if absent:
            initial: Props = {"discovered_hop": hop} | ({"state": "discovered"} if self._label == "Account" else {})
            created = [
                node_row(
                    None, from_key(self._label, key, self._naming) | initial | hearsay.get(key, {}) | facts.get(key, {})
                )
                for key in absent
            ]
            ids = self._value(tx, "new_nodes", rows=created)
            self._expected_count += len(absent)
            self._ids.update(zip(absent, ids, strict=True))
        new = set(absent)
        if filled := [[self._ids[key], props] for key, props in hearsay.items() if key not in new]:
            tx.run(statement("write/hearsay", Label=self._label), rows=filled)
        if changed := [node_row(self._ids[key], props) for key, props in facts.items() if props and key not in new]:
            tx.run(statement("write/nodes", Label=self._label), rows=changed)
        return Nodes(self._ids, new)

    def forget(self) -> None:
        self._ids, self._trusted_until = {}, 0.0

    def _find(self, tx: Transaction, keys: list[str]) -> list[str]:
        """Learn these keys' ids, and return the keys that have no node."""
        # Neo4j reuses ids. A user's deletion shows in the count, and then none can be trusted.
        if time.monotonic() > self._trusted_until or len(self._ids) > MOST_REMEMBERED:
            count, self._trusted_until = self._value(tx, "count"), time.monotonic() + TRUSTED_FOR
            if count != self._expected_count or len(self._ids) > MOST_REMEMBERED:
                self._ids, self._expected_count = {}, count
        unknown = [key for key in keys if key not in self._ids]
        if unknown and len(self._ids) < self._expected_count:
            found = zip(unknown, self._value(tx, "find", keys=unknown), strict=True)
            self._ids.update(pair for pair in found if pair[1] >= 0)
        return [key for key in unknown if key not in self._ids]

    def _value(self, tx: Transaction, name: str, **parameters: Any) -> Any:
        return tx.value(statement(f"write/{name}", Label=self._label), **parameters)
