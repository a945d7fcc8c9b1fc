"""The rule language: which fields of a record become properties, messages and edges."""

import re
from collections.abc import Iterator
from typing import Annotated, Any, Literal, Self

import jmespath
import regex
from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from layercrawl.values import LayerName, OneOrMore, Strict, problems_at

OWN_ACCOUNT = "$node_name"
SIMPLE_PATH = r"(\w+|\w*\[\])(\.\w+(\[\])?)*"
KEPT_BY_LAYERCRAWL = {
    *("aliases", "covered_from", "covered_until", "discovered_hop", "draw", "fetched_at", "handle", "hop", "key"),
    *("kind", "layer", "members", "page", "parent", "reason", "rejected", "sampler", "seed", "stable_id", "state"),
    *(
        "checked_at",
        "earlier_fetched_at",
        "earlier_followers",
        "first_fetched_at",
        "first_seen",
        "last_check",
        "last_seen",
    ),
    *("found_by", "include", "source", "truncated", "weight"),
}


def _path(text: str) -> str:
    path = text.replace(".[]", "[]")  # as the framework paper writes a list
    try:
        if path != OWN_ACCOUNT and not re.fullmatch(SIMPLE_PATH, path):
            jmespath.compile(path)
    except (jmespath.exceptions.JMESPathError, RecursionError):
        raise ValueError(f'"{text}" is not a path. Write it like profile.name or posts[].id.') from None
    return path


def _pattern(text: str) -> str:
    try:
        groups = regex.compile(text).groups
    except (regex.error, RecursionError) as error:
        raise ValueError(f"this is not a regular expression: {error}.") from None
    if groups > 1:
        raise ValueError("capture one group at most. Write the others as (?:...).")
    return text


def _property_name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", name):
        raise ValueError(f'"{name}" cannot name a property. Use letters, digits and "_".')
    if name in KEPT_BY_LAYERCRAWL:
        raise ValueError(f'layercrawl sets "{name}" itself. Choose another name.')
    return name


def _bare_path(value: Any) -> Any:
    return {"field": value} if isinstance(value, str) else value


FieldPath = Annotated[str, AfterValidator(_path)]
Conversion = Literal["text", "integer", "number", "boolean", "time"]
Role = Literal["reception", "curation"]


class Pick(Strict):
    field: FieldPath
    regex: Annotated[str, AfterValidator(_pattern)] | None = None


class Value(Pick):
    as_: Conversion | None = Field(None, alias="as")


class End(Pick):
    """The nodes that a field names: accounts by id, the record's account's messages by id, or whatever URLs lead to."""

    as_: Literal["account", "message", "url"] = Field("account", alias="as")
    layer: LayerName | None = None
    layer_field: FieldPath | None = None
    author: FieldPath | None = None  # for messages that are not the record's account's


class Target(End):
    type: str | None = None


Properties = dict[Annotated[str, AfterValidator(_property_name)], Annotated[Value, BeforeValidator(_bare_path)]]


class EdgeRule(Strict):
    each: FieldPath | None = None
    source: Annotated[End, BeforeValidator(_bare_path)] = End.model_validate({"field": OWN_ACCOUNT})
    target: OneOrMore[Annotated[Target, BeforeValidator(_bare_path)]]
    type: Annotated[Any, AfterValidator(lambda kind: kind if isinstance(kind, str) else Pick.model_validate(kind))] = (
        None
    )
    role: Role | None = None
    weight: FieldPath | None = None
    properties: Properties = {}

    @model_validator(mode="after")
    def _has_a_kind(self) -> Self:
        if not self.type and not all(target.type for target in self.target):
            raise problems_at({"type": "name the kind of edge, such as follow or mention."})
        return self


class MessageRule(Strict):
    each: FieldPath | None = None
    id: Annotated[
        End, BeforeValidator(lambda value: {"field": value, "as": "message"} if isinstance(value, str) else value)
    ]
    stub: bool = False  # hearsay about a message: fills what is unknown, and overwrites nothing
    members: FieldPath | None = None  # other ids of the same message, as an album has
    urls: FieldPath | None = None
    properties: Properties = {}

    @model_validator(mode="after")
    def _names_messages(self) -> Self:
        if self.id.as_ == "account":
            raise problems_at({"id": "add `as: message` or `as: url`."})
        return self


class Identity(Strict):
    id: FieldPath | None = None  # an id that never changes hands
    main: FieldPath | None = None  # the name that the account's key is to have; without it, the id is the key
    aliases: FieldPath | None = None  # its other names


class AccountRule(Strict):
    """Hearsay about other accounts, as a list of followers gives: it fills what is unknown, and overwrites nothing."""

    each: FieldPath | None = None
    id: Annotated[End, BeforeValidator(_bare_path)]
    identity: Identity | None = None
    properties: Properties = {}


class Rules(Strict):
    identity: Identity | None = None
    node: Properties = {}
    accounts: OneOrMore[AccountRule] = []
    messages: OneOrMore[MessageRule] = []
    edges: OneOrMore[EdgeRule] = []

    def singly(self) -> Iterator[tuple[tuple[str | int, ...], "Rules"]]:
        """Each rule by itself, with its place."""
        if self.identity:
            yield ("identity",), Rules(identity=self.identity)
        for name, value in self.node.items():
            yield ("node", name), Rules(node={name: value})
        for kind in ("accounts", "messages"):
            for at, rule in enumerate(getattr(self, kind)):
                yield (kind, at), Rules.model_construct(None, **{kind: [rule]})
        for at, rule in enumerate(self.edges):
            for number, target in enumerate(rule.target):
                yield ("edges", at, "target", number), Rules(edges=[rule.model_copy(update={"target": [target]})])
