"""Lays the researcher's annotations over the nodes that they name, under whichever alias."""

from collections.abc import Iterable

from layercrawl.config.annotations import Annotations
from layercrawl.graph.aliases import resolve
from layercrawl.graph.database import Transaction
from layercrawl.parsing.rows import Props
from layercrawl.statements import statement


def annotate_accounts(tx: Transaction, annotations: Annotations, keys: Iterable[str]) -> set[str]:
    """Returns the keys whose annotations have changed."""
    wanted = sorted(keys)
    found = tx.value(statement("annotate/names"), keys=wanted) if wanted else []
    rows = [(key, props) for key, names, had in found if (props := annotations.of_account(names)) != dict(had)]
    if rows:
        tx.run(statement("annotate/set", Label="Account"), rows=rows)
    return {key for key, _ in rows}


def annotate_actors(tx: Transaction, annotations: Annotations) -> None:
    former = {key: Props() for key in tx.value(statement("annotate/annotated", Label="Actor"))}
    tx.run(statement("annotate/set", Label="Actor"), rows=list((former | annotations.of_actors()).items()))


def accounts_to_annotate(tx: Transaction, annotations: Annotations) -> list[str]:
    """Those that have annotations now, and those that had."""
    named = annotations.keys()
    keys = named | set(resolve(tx, "Account", named).values())
    keys.update(tx.value(statement("write/authors"), keys=list(named)))  # a seed may be a message
    return sorted(keys.union(tx.value(statement("annotate/annotated", Label="Account"))))


def absent(tx: Transaction, keys: Iterable[str]) -> list[str]:
    wanted = sorted(keys)
    aliases, ids = resolve(tx, "Account", wanted), tx.value(statement("write/find", Label="Account"), keys=wanted)
    return [key for key, node in zip(wanted, ids, strict=True) if node < 0 and key not in aliases]
