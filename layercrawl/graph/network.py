"""Reads the account-level network, always in the same order."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any, Literal

from layercrawl.graph.database import Database
from layercrawl.graph.queries import plain

Scalar = Literal["boolean", "long", "double", "string"]
Tie = tuple[str, str, float, float]  # target, kind, weight, and how much of that filters reject

_ALWAYS = ("key", "layer", "handle", "state")
# Bookkeeping; and the one property that would make two runs of one crawl differ.
_LEFT_OUT = {"draw", "page", "fetched_at", "label", "actor"}


def _scalar(types: list[str]) -> Scalar:
    found = {name.removesuffix(" NOT NULL") for name in types}
    if found <= {"INTEGER", "FLOAT"}:
        return "double" if "FLOAT" in found else "long"
    return "boolean" if found == {"BOOLEAN"} else "string"


class AccountNetwork:
    """Every account of the chosen layers, unrejected unless `with_rejected`, and one tie per pair and kind."""

    def __init__(self, database: Database, layers: list[str] | None, *, with_rejected: bool = False) -> None:
        self._database = database
        self.with_rejected = with_rejected
        self._which = {"layers": layers, "rejected": with_rejected}
        rows = database.rows("read/account_properties", **self._which)
        found = {row["name"]: _scalar(row["types"]) for row in rows if not row["name"].startswith("_")}
        self._stored = [*_ALWAYS, *sorted(found.keys() - _LEFT_OUT - set(_ALWAYS))]
        self.attributes: dict[str, Scalar] = {
            name: found.get(name, "string") for name in ("label", *self._stored, "actor")
        }
        self.attributes |= {"label": "string", "actor": "string"}

    def accounts(self) -> Iterator[dict[str, Any]]:
        for values, actors in self._database.stream("read/accounts", names=self._stored, **self._which):
            account = {
                name: plain(value) for name, value in zip(self._stored, values, strict=True) if value is not None
            }
            yield (
                {"label": account.get("name") or account.get("handle")}
                | account
                | ({"actor": actors} if actors else {})
            )

    def ties(self) -> Iterator[tuple[str, list[Tie]]]:
        for source, ties in self._database.stream(
            "read/all_ties" if self.with_rejected else "read/ties", **self._which
        ):
            # A direct edge and a summary of messages can share their kind.
            pairs = groupby(sorted(ties), key=lambda tie: (tie[0], tie[1]))
            yield source, [_summed(list(same), self.with_rejected) for _, same in pairs]


def _summed(parts: list[list[Any]], with_rejected: bool) -> Tie:
    weight = sum(part[2] for part in parts)
    rejected = round(weight - sum(part[3] for part in parts), 9) if with_rejected else 0
    return parts[0][0], parts[0][1], weight, rejected
