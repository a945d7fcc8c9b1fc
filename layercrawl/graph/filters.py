"""Marks what a layer's filter rejects. Conditions only ever run inside statements that read."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal

from neo4j.exceptions import ClientError

from layercrawl.config.models import Filter
from layercrawl.errors import ConfigError, QueryError
from layercrawl.graph.database import DIALECT, Database, Transaction
from layercrawl.graph.statements import statement
from layercrawl.naming import layer_of
from layercrawl.parsing.rows import Label

Subject = Literal["accounts", "messages", "edges"]
SUBJECTS: tuple[Subject, ...] = ("accounts", "messages", "edges")
_SETTINGS = {
    "accounts": ("min_followers", "max_followers"),
    "messages": ("since", "until", "languages", "keywords"),
    "edges": (),
}


def has_rules(rules: Filter, subject: Subject) -> bool:
    return any(getattr(rules, name) not in (None, []) for name in (subject, *_SETTINGS[subject]))


def judging(rules: Filter, subject: Subject, label: Label) -> tuple[str, dict[str, Any]]:
    """The statement that judges, and its parameters but for the keys."""
    conditions: list[str] = getattr(rules, subject)
    cases = (f"WHEN NOT (\n    {condition}\n  ) THEN $names[{at}]" for at, condition in enumerate(conditions))
    text = statement(f"filters/{subject}", Label=label).replace("/* the layer's own conditions */", "\n  ".join(cases))
    names = [f"{subject}: {condition}" for condition in conditions]
    return text, {name: getattr(rules, name) for name in _SETTINGS[subject]} | {"names": names}


def judge(
    tx: Transaction,
    filters: Mapping[str, Filter],
    subject: Subject,
    label: Label,
    keys: Iterable[str],
    *,
    even_without_rules: bool = False,
) -> None:
    """Judge these nodes, or the edges that leave them, each by its own layer's filter."""
    if not (even_without_rules or any(has_rules(rules, subject) for rules in filters.values())):
        return
    by_layer = defaultdict(list)
    for key in keys:
        by_layer[layer_of(key)].append(key)
    for layer, layer_keys in by_layer.items():
        rules = filters.get(layer, Filter())
        if even_without_rules or has_rules(rules, subject):
            text, parameters = judging(rules, subject, label)
            try:
                changes = tx.value(text, keys=layer_keys, **parameters)
            except ClientError as error:
                if error.is_retryable():
                    raise
                raise ConfigError(
                    f"layers.{layer}.filter.{subject}: {error.message}\n"
                    "Mend the condition and run the command again; nothing fetched is lost."
                ) from error
            if changes:
                tx.run(statement("filters/mark_edges" if subject == "edges" else "filters/mark_nodes"), changes=changes)


def examine(database: Database, rules: Filter) -> Iterator[tuple[Subject, int, str, bool]]:
    """What is wrong with each of a filter's conditions: its subject and place, the complaint, and if that is fatal."""
    for subject in SUBJECTS:
        for at, condition in enumerate(getattr(rules, subject)):
            variable = subject.removesuffix("s")
            element = "()-[edge]->()" if subject == "edges" else f"({variable})"
            try:
                alone = database.explain(f"{DIALECT}MATCH {element} RETURN NOT (\n{condition}\n)", {})
                text, parameters = judging(Filter.model_validate({subject: [condition]}), subject, "Account")
                in_place = database.explain(DIALECT + text, parameters | {"keys": []})
            except QueryError as error:
                complaint = str(error).partition("\n")[0].partition(" (line")[0][:200]
                yield subject, at, f"{complaint}. Write a Cypher condition on `{variable}`.", True
                continue
            if {alone.query_type, in_place.query_type} != {"r"}:
                yield subject, at, "a filter cannot write.", True
            for status in alone.gql_status_objects:
                if status.gql_status == "01N52":
                    name = status.status_description.split("`")[1]
                    yield subject, at, f'nothing has a property "{name}" so far, and unknown values pass.', False
                elif status.gql_status == "01N60":
                    yield subject, at, "a condition cannot have $parameters. Write the value out.", True
