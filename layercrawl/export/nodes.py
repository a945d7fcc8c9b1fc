"""Accounts, messages and actors as rows."""

from collections import defaultdict
from collections.abc import Container, Iterator
from itertools import chain
from typing import Any

from layercrawl.export.sheets import Type
from layercrawl.graph.paging import pieces, read_ahead
from layercrawl.graph.reader import NODE_LOAD, Reader
from layercrawl.parsing.rows import Props

LABEL_LENGTH = 60
ACCOUNT_COLUMNS: dict[str, Type] = dict.fromkeys(("key", "label", "layer", "handle", "state", "actor"), "string")
MESSAGE_COLUMNS: dict[str, Type] = {
    **dict.fromkeys(("key", "label", "layer", "author"), "string"),
    "fetched": "boolean",
    "published_at": "time",
    "text": "string",
}
# How an actor's value follows from its accounts'. Any other is kept where they agree.
_COMBINED: dict[str, Any] = {"followers": sum, "hop": min, "discovered_hop": min, "seed": any, "truncated": any}


def with_own(derived: Props, stored: Props) -> Props:
    """A stored property that is named like a derived column is kept beside it."""
    row = {name: value for name, value in stored.items() if name[0] != "_"}
    for name in derived.keys() & row.keys():
        row[f"stored_{name}"] = row[name]
    row.update(derived)
    return row


def account_rows(reader: Reader, skipped: Container[str] = ()) -> Iterator[list[Props]]:
    def read(keys: list[str]) -> list[Props]:
        return [_account(each) for each in reader.accounts(keys)]

    return read_ahead(read, pieces(pair for pair in reader.account_keys(NODE_LOAD) if pair[0] not in skipped))


def _account(stored: Props) -> Props:
    actors = " | ".join(sorted(stored.get("_actors", ())))
    return with_own({"label": stored.get("name") or stored.get("handle"), "actor": actors or None}, stored)


def message_rows(reader: Reader, *, in_network: bool) -> Iterator[list[Props]]:
    """Outside a network, a message lists what it points to."""

    def read(keys: list[str]) -> list[Props]:
        return [_message(each) for each in reader.messages(keys, with_targets=not in_network)]

    kept = reader.cut.keeps_network_message if in_network else reader.cut.keeps_dated_message
    return read_ahead(read, pieces(reader.message_keys(kept, NODE_LOAD)))


def _message(stored: Props) -> Props:
    words = " ".join(str(stored.get("text", ""))[: 2 * LABEL_LENGTH].split())
    derived: Props = {
        "label": (words if len(words) <= LABEL_LENGTH else f"{words[: LABEL_LENGTH - 1]}…") or stored["key"],
        "author": " | ".join(sorted(stored["_authors"])) or None,
        "fetched": "fetched_at" in stored,
    }
    for kind, target in sorted(stored.get("_targets", ())):
        derived.setdefault(f"{kind}_targets", []).append(target)
    return with_own(derived, stored)


class Owners:
    """Who stands for whom. At account level, and where an account has no actor, it stands for itself."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._actors = reader.actors() if reader.cut.level == "actors" else []
        self.of: dict[str, list[str]] = {}
        for actor, accounts in self._actors:
            for account in accounts:
                self.of.setdefault(account, []).append(actor["key"])

    def in_pieces(self, load: str) -> Iterator[dict[str, list[str]]]:
        """Each node with its accounts, in the nodes' order."""
        actors = (((actor["key"], list(accounts)), sum(accounts.values())) for actor, accounts in self._actors)
        others = (((key, [key]), size) for key, size in self._reader.account_keys(load) if key not in self.of)
        return chain(map(dict, pieces(actors)), map(dict, pieces(others)))

    def rows(self) -> Iterator[list[Props]]:
        def read(piece: list[tuple[Props, dict[str, int]]]) -> list[Props]:
            keys = list({key: None for _, accounts in piece for key in accounts})
            stored = dict(zip(keys, map(_account, self._reader.accounts(keys)), strict=True))
            return [_actor(actor, [stored[key] for key in accounts]) for actor, accounts in piece]

        yield from read_ahead(read, pieces((each, int(NODE_LOAD) * len(each[1])) for each in self._actors))
        for rows in account_rows(self._reader, self.of):
            yield [with_own(_summary("account", [row]), row) for row in rows]


def _actor(actor: Props, accounts: list[Props]) -> Props:
    values = defaultdict[str, list[Any]](list)
    for name, value in chain.from_iterable(account.items() for account in accounts):
        values[name] += [] if value is None else [value]
    row = {name: each[0] for name, each in values.items() if each and each.count(each[0]) == len(each)}
    for name in _COMBINED.keys() & values.keys():
        if not any(isinstance(value, str | list) for value in values[name]):
            row[name] = _COMBINED[name](values[name])
    if len(values["rejected"]) < len(accounts):
        row.pop("rejected", None)
    states = sorted(set(values["state"]))
    row |= actor | {
        "label": actor["name"],
        "actor": actor["name"],
        "layer": " | ".join(sorted(set(values["layer"]))),
        "state": "fetched" if "fetched" in states else " | ".join(states),
    }
    return with_own(_summary("actor", accounts), row)


def _summary(type_: str, accounts: list[Props]) -> Props:
    return {
        "node_type": type_,
        "accounts": [account["key"] for account in accounts],
        "account_count": len(accounts),
        "fetched_accounts": sum(account["state"] == "fetched" for account in accounts),
    }
