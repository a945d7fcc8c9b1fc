"""Keeps what has been forgotten out of the graph, whichever page names it."""

from collections import defaultdict
from collections.abc import Iterable
from copy import copy
from dataclasses import replace
from typing import Self

from layercrawl.archive.store import Store
from layercrawl.hashes import hasher
from layercrawl.naming import id_of
from layercrawl.parsing.rows import AUTHORSHIP, Batch

STAND_IN = "~forgotten"  # the id under which the journal still counts such an account


class Forgotten:
    def __init__(self, store: Store) -> None:
        self.hashed = hasher(store.project_id, "forgotten")
        self.hashes = {each for (each,) in store.rows("SELECT hash FROM forgotten")}

    def with_also(self, keys: Iterable[str]) -> Self:
        wider = copy(self)
        wider.hashes = self.hashes | set(map(self.hashed, keys))
        return wider

    def __contains__(self, key: str | None) -> bool:
        return bool(self.hashes and key and (self.hashed(key) in self.hashes or id_of(key).startswith(STAND_IN)))

    def without(self, batch: Batch) -> Batch:
        if not self.hashes:
            return batch
        authored = {message for author, message, _ in batch.edges.get(AUTHORSHIP, ()) if author in self}
        messages = {key: row for key, row in batch.messages.items() if key not in authored and key not in self}

        def is_gone(label: str, key: str) -> bool:
            return key in self if label == "Account" else key not in messages

        edges = {
            shape: kept
            for shape, own in batch.edges.items()
            if (
                kept := {
                    edge: value
                    for edge, value in own.items()
                    if not (is_gone(shape.source, edge[0]) or is_gone(shape.target, edge[1]))
                }
            )
        }
        accounts, hearsay, imported = (
            {key: props for key, props in each.items() if key not in self}
            for each in (batch.accounts, batch.hearsay, batch.imported)
        )
        claims = {
            key: claim._replace(aliases=[alias for alias in claim.aliases if alias not in self])
            for key, claim in batch.claims.items()
            if not any(each in self for each in (key, claim.id_key, claim.main))
        }
        return replace(
            batch,
            accounts=accounts,
            hearsay=hearsay,
            imported=imported,
            messages=messages,
            claims=claims,
            edges=defaultdict(dict, edges),
        )
