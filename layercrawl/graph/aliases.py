"""Looks up which node a key stands for."""

from collections.abc import Iterable

from layercrawl.graph.database import Transaction
from layercrawl.graph.statements import statement
from layercrawl.naming import layer_of
from layercrawl.parsing.rows import Batch, Label


def resolve(tx: Transaction, label: Label, keys: Iterable[str]) -> dict[str, str]:
    """The keys that are aliases, each with the key of its node."""
    keys = list(keys)
    layers = list({layer_of(key) for key in keys})
    # Most layers have no alias at all, and are spared sending their keys.
    if layers and (aliased := set(tx.value(statement("identity/has_aliases", Label=label), layers=layers))):
        suspects = [key for key in keys if layer_of(key) in aliased]
        return dict(tx.value(statement("identity/resolve", Label=label), keys=suspects))
    return {}


def resolve_batch(tx: Transaction, batch: Batch, account_keys: list[str]) -> Batch:
    accounts = resolve(tx, "Account", account_keys)
    rescoped = {
        key: accounts[row.scope] + key.removeprefix(row.scope) if row.scope and row.scope in accounts else key
        for key, row in batch.messages.items()
    }
    albums = resolve(tx, "Message", rescoped.values())
    if not accounts and not albums:
        return batch
    return batch.renamed(accounts, {key: albums.get(scoped, scoped) for key, scoped in rescoped.items()})
