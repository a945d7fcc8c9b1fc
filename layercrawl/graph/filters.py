"""Marks what a layer's filter rejects. Conditions only ever run inside statements that read."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import dataclass, field
from typing import Any, Literal

from neo4j.exceptions import ClientError

from layercrawl.config.models import Filter
from layercrawl.errors import ConfigError, QueryError
from layercrawl.graph.database import DIALECT, Database, Transaction
from layercrawl.naming import layer_of
from layercrawl.parsing.rows import Label
from layercrawl.statements import statement

# "profiles" are accounts as a page describes them, before it is in the graph.
Subject = Literal["accounts", "profiles", "topology", "messages", "edges"]
_BY_PROFILE = ("min_followers", "max_followers", "allow", "deny")
_SETTINGS = {
    "profiles": _BY_PROFILE,
    "accounts": (*_BY_PROFILE, "account_languages", "languages"),
    "topology": ("min_degree", "max_degree", "max_distance"),
    "messages": ("since", "until", "languages", "keywords"),
    "edges": (),
}
_TEXT_OR_COMMENT = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|//.*""")
_ACCOUNTS = {
    "accounts": "UNWIND $keys AS key\nMATCH (node:Account {key: key})\nWITH node, node AS account",
    "profiles": "UNWIND $keys AS account\nMATCH (node:Account {key: account.key})",
}


@dataclass(frozen=True)
class Criteria:
    """A layer's filter, with what else it takes to apply it."""

    rules: Filter = field(default_factory=Filter)
    fetched_properties: Set[str] = frozenset()  # which are unknown, not absent, until an account is read
    has_name_spaces: bool = False  # whether an account is often first seen under another name than a list gives

    def has(self, subject: Subject) -> bool:
        is_set = any(getattr(self.rules, name) not in (None, []) for name in _SETTINGS[subject])
        return is_set or bool(self._conditions(subject)) or ("allow" in _SETTINGS[subject] and self.rules.allow == [])

    def statement(self, subject: Subject, label: Label) -> tuple[str, dict[str, Any]]:
        """The statement that judges, and its parameters but for the keys."""
        conditions, rules = self._conditions(subject), self.rules
        cases = (
            f"WHEN {self._once_known(condition, subject)}NOT (\n    {condition}\n  ) THEN $names[{at}]"
            for at, condition in enumerate(conditions)
        )
        file = "accounts" if subject == "profiles" else subject
        text = statement(f"filters/{file}", Label=label, Accounts=_ACCOUNTS.get(subject, ""))
        names = [f"{_setting(subject)}: {condition}" for condition in conditions]
        parameters = {name: getattr(rules, name) for name in _SETTINGS[file] if name not in ("allow", "deny")}
        parameters |= {"names": names, "has_allow_list": rules.allow is not None}
        parameters |= {"has_name_spaces": self.has_name_spaces, "language_share": rules.language_share}
        return text.replace("/* the layer's own conditions */", "\n  ".join(cases)), parameters

    def _conditions(self, subject: Subject) -> list[str]:
        conditions: list[str] = getattr(self.rules, _setting(subject))
        if _setting(subject) != "accounts":
            return conditions
        return [condition for condition in conditions if _looks_around(condition) == (subject == "topology")]

    def _once_known(self, condition: str, subject: Subject) -> str:
        """Null passes by itself, but `IS NULL` and coalesce() would reject a candidate for what nobody has read yet."""
        code = _TEXT_OR_COMMENT.sub("", condition)
        if subject == "topology" and re.search(r"\b(PRODUCTION|Message)\b", code):
            return "account.state = 'fetched' AND "
        named = sorted(set(re.findall(r"\baccount\.`?(\w+)", code)) & self.fetched_properties)
        if not named or _setting(subject) != "accounts":
            return ""
        return f"(account.hop IS NOT NULL OR {' AND '.join(f'account.{name} IS NOT NULL' for name in named)}) AND "


def _setting(subject: Subject) -> str:
    return subject if subject in ("messages", "edges") else "accounts"


def _looks_around(condition: str) -> bool:
    """Whether it uses the account as a node, and not only its properties."""
    return bool(re.search(r"(?<![.\w])account\b(?!\s*[.\[])", _TEXT_OR_COMMENT.sub("", condition)))


def verdicts(tx: Transaction, layer: str, criteria: Criteria, subject: Subject, label: Label, keys: Any) -> list[Any]:
    """The verdicts that differ from the stored ones."""
    text, parameters = criteria.statement(subject, label)
    try:
        return list(tx.value(text, keys=keys, **parameters))
    except ClientError as error:
        if error.is_retryable():
            raise
        raise ConfigError(
            f"layers.{layer}.filter.{_setting(subject)}: {error.message}\n"
            "Mend the condition and run the command again; nothing fetched is lost."
        ) from error


def judge(
    tx: Transaction,
    filters: Mapping[str, Criteria],
    subject: Subject,
    label: Label,
    keys: Iterable[str],
    *,
    even_without_rules: bool = False,
) -> None:
    """Judge these nodes, or the edges that leave them, each by its own layer's filter."""
    if not (even_without_rules or any(criteria.has(subject) for criteria in filters.values())):
        return
    by_layer = defaultdict(list)
    for key in keys:
        by_layer[layer_of(key)].append(key)
    for layer, layer_keys in by_layer.items():
        criteria = filters.get(layer, Criteria())
        is_due = even_without_rules or criteria.has(subject)
        if is_due and (changes := verdicts(tx, layer, criteria, subject, label, layer_keys)):
            tx.run(statement("filters/mark_edges" if subject == "edges" else "filters/mark_nodes"), changes=changes)


def examine(database: Database, rules: Filter) -> Iterator[tuple[str, int, str, bool]]:
    """What is wrong with each of a filter's conditions: its setting and place, the complaint, and if that is fatal."""
    subjects: tuple[Subject, ...] = ("accounts", "messages", "edges")
    for setting in subjects:
        for at, condition in enumerate(getattr(rules, setting)):
            variable = setting.removesuffix("s")
            element = "()-[edge]->()" if setting == "edges" else f"({variable})"
            subject = "topology" if setting == "accounts" and _looks_around(condition) else setting
            try:
                alone = database.explain(f"{DIALECT}MATCH {element} RETURN NOT (\n{condition}\n)", {})
                text, parameters = Criteria(Filter.model_validate({setting: [condition]})).statement(subject, "Account")
                in_place = database.explain(DIALECT + text, parameters | {"keys": []})
            except QueryError as error:
                complaint = str(error).partition("\n")[0].partition(" (line")[0][:200]
                yield setting, at, f"{complaint}. Write a Cypher condition on `{variable}`.", True
                continue
            if {alone.query_type, in_place.query_type} != {"r"}:
                yield setting, at, "a filter cannot write.", True
            for status in alone.gql_status_objects:
                if status.gql_status == "01N52":
                    name = status.status_description.split("`")[1]
                    yield setting, at, f'nothing has a property "{name}" so far, and unknown values pass.', False
                elif status.gql_status == "01N60":
                    yield setting, at, "a condition cannot have $parameters. Write the value out.", True
