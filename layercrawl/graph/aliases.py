"""Looks up which node a key stands for."""

from collections.abc import Iterable

from layercrawl.graph.database import Transaction
from layercrawl.naming import layer_of
from layercrawl.parsing.rows import Batch, Label
from layercrawl.statements import statement


def resolve(
    tx: Transaction, label: Label, keys: Iterable[str], unaliased: set[tuple[Label, str]] | None = None
) -> dict[str, str]:
    """The keys that are aliases, each with the key of its node. `unaliased` remembers the layers that have none."""
    keys, unaliased = list(keys), set() if unaliased is None else unaliased
    layers = [layer for layer in {layer_of(key) for key in keys} if (label, layer) not in unaliased]
    # Most layers have no alias at all, and are spared sending their keys.
    aliased = set(tx.value(statement("identity/has_aliases", Label=label), layers=layers)) if layers else set()
    unaliased.update((label, layer) for layer in layers if layer not in aliased)
    if aliased:
        suspects = [key for key in keys if layer_of(key) in aliased]
        return dict(tx.value(statement("identity/resolve", Label=label), keys=suspects))
    return {}


def resolve_batch(tx: Transaction, batch: Batch, account_keys: list[str], unaliased: set[tuple[Label, str]]) -> Batch:
    accounts = resolve(tx, "Account", account_keys, unaliased)
    rescoped = {
        key: accounts[row.scope] + key.removeprefix(row.scope) if row.scope and row.scope in accounts else key
        for key, row in batch.messages.items()
    }
    albums = resolve(tx, "Message", rescoped.values(), unaliased)
    if not accounts and not albums:
        return batch
    return batch.renamed(accounts, {key: albums.get(scoped, scoped) for key, scoped in rescoped.items()})
