"""Reads the account-level network, always in the same order."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any, Literal

from layercrawl.graph.database import Database
from layercrawl.graph.queries import plain

Scalar = Literal["boolean", "long", "double", "string"]
Tie = tuple[str, str, float]  # target, kind, weight

_ALWAYS = ("key", "layer", "handle", "state")
# Bookkeeping; and the one property that would make two runs of one crawl differ.
_LEFT_OUT = {"draw", "page", "rejected", "fetched_at", "label", "actor"}


def _scalar(types: list[str]) -> Scalar:
    found = {name.removesuffix(" NOT NULL") for name in types}
    if found <= {"INTEGER", "FLOAT"}:
        return "double" if "FLOAT" in found else "long"
    return "boolean" if found == {"BOOLEAN"} else "string"


class AccountNetwork:
    """Every unrejected account of the chosen layers, and one tie per pair and kind."""

    def __init__(self, database: Database, layers: list[str] | None) -> None:
        self._database = database
        self._layers = layers
        found = {row["name"]: _scalar(row["types"]) for row in database.rows("read/account_properties", layers=layers)}
        self._stored = [*_ALWAYS, *sorted(found.keys() - _LEFT_OUT - set(_ALWAYS))]
        self.attributes: dict[str, Scalar] = {
            name: found.get(name, "string") for name in ("label", *self._stored, "actor")
        }
        self.attributes |= {"label": "string", "actor": "string"}

    def accounts(self) -> Iterator[dict[str, Any]]:
        for values, actors in self._database.stream("read/accounts", layers=self._layers, names=self._stored):
            account = {
                name: plain(value) for name, value in zip(self._stored, values, strict=True) if value is not None
            }
            yield (
                {"label": account.get("name") or account.get("handle")}
                | account
                | ({"actor": actors} if actors else {})
            )

    def ties(self) -> Iterator[tuple[str, list[Tie]]]:
        for source, ties in self._database.stream("read/ties", layers=self._layers):
            # A direct edge and a summary of messages can share their kind.
            pairs = groupby(sorted(ties), key=lambda tie: (tie[0], tie[1]))
            yield source, [(target, kind, sum(tie[2] for tie in same)) for (target, kind), same in pairs]
