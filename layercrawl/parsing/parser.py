"""Applies a layer's rules to records, adding rows to a batch."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from functools import lru_cache
from typing import Any

from layercrawl.errors import ConfigError
from layercrawl.links.recognising import destination, urls_in
from layercrawl.naming import LAYER_NAME, MessageName, Naming, layer_of
from layercrawl.parsing.fields import Gathered, convert, every, getter, items, properties, texts
from layercrawl.parsing.language import detect_language
from layercrawl.parsing.rows import AUTHORSHIP, Batch, Claim, EdgeKey, EdgeValue, Label, Props, Record, Shape
from layercrawl.parsing.rules import OWN_ACCOUNT, AccountRule, EdgeRule, End, Identity, MessageRule, Pick, Role, Rules

CURATION_KINDS = {
    *("feature", "forward", "forwarded_link", "link", "mention", "profile_link", "quote", "reblog", "reply", "repost"),
    *("expands_to", "moved_to", "retweet", "share", "verified_link"),
}

Node = str | MessageName  # an account is its key
Found = dict[Shape, dict[EdgeKey, EdgeValue]]


@lru_cache(maxsize=1024)
def shape_of(source: Label, role: Role | None, kind: str, target: Label) -> Shape:
    """Without a stated role, a message and the kinds that pass something on curate; all else is reception."""
    curates = role == "curation" or (role is None and kind in CURATION_KINDS) or source == "Message"
    return Shape(source, "CURATION" if curates else "RECEPTION", target)


def possible_shapes(rule_sets: Sequence[Rules]) -> list[Shape]:
    labels: dict[str, list[Label]] = {"account": ["Account"], "message": ["Message"], "url": ["Account", "Message"]}
    shapes = {
        shape_of(source, rule.role, kind, end)
        for rules in rule_sets
        for rule in rules.edges
        for target in rule.target
        for kind in (["follow", "link"] if isinstance(target.type or rule.type, Pick) else [target.type or rule.type])
        for source in labels[rule.source.as_]
        for end in labels[target.as_]
    }
    has_messages = any(rules.messages for rules in rule_sets) or any("Message" in shape for shape in shapes)
    return sorted(shapes | ({AUTHORSHIP} if has_messages else set()))


class Parser:
    def __init__(self, layer: str, rule_sets: Sequence[Rules], naming: Naming, unreadable: Counter[str]) -> None:
        self._layer = layer
        self._naming = naming
        self._unreadable = unreadable
        self._account = lru_cache(maxsize=200_000)(naming.account)
        self._nodes = [properties(rules.node, unreadable, of_one=True) for rules in rule_sets if rules.node]
        self._accounts = [self._account_rule(rule) for rules in rule_sets for rule in rules.accounts]
        self._messages = [self._message_rule(rule) for rules in rule_sets for rule in rules.messages]
        self._edges = [self._edge_rule(rule) for rules in rule_sets for rule in rules.edges]
        self._identities = [rules.identity for rules in reversed(rule_sets) if rules.identity]

    def profile(self, record: Record) -> tuple[Props, Claim | None]:
        """A layer's own rule wins where it finds something. It may be meant for the layer's other source."""
        props = {name: value for read in self._nodes for name, value in read(record.data).items()}
        return props, next(filter(None, (self._claim(each, record.data) for each in self._identities)), None)

    def parse(self, record: Record, page: int, fetched_at: datetime, batch: Batch) -> None:
        own = self._account(self._layer, record.account)
        props, claim = self.profile(record)
        if record.account:
            batch.accounts.setdefault(own, {}).update(props and props | {"page": page})
        if claim:
            batch.claim(own, claim)
        for add_accounts in self._accounts:
            add_accounts(record.data, own, batch)
        for add_messages in self._messages:
            add_messages(record.data, own, page, fetched_at, batch)
        found: Found = {}
        for add_edges in self._edges:
            add_edges(record.data, own, page, batch, found)
        for shape, edges in found.items():
            batch.edges[shape].update(edges)
            batch.size += len(edges)
        batch.size += 1

    def _claim(self, identity: Identity, data: Any) -> Claim | None:
        stable_id, main = (next(iter(every(path)(data)), None) for path in (identity.id, identity.main))
        aliases = [self._account(self._layer, name) for name in every(identity.aliases)(data)]
        # Where names are the keys, an id is marked as one, so that it cannot collide with a name.
        is_marked = identity.main and main != stable_id
        id_key = stable_id and self._account(self._layer, f"id:{stable_id}" if is_marked else stable_id)
        claim = Claim(stable_id, id_key, main and self._account(self._layer, main), aliases)
        return claim if any(claim) else None

    def _account_rule(self, rule: AccountRule) -> Callable[[Any, str, Batch], None]:
        each, names, read = items(rule.each), self._end(rule.id), properties(rule.properties, self._unreadable)

        def add(data: Any, own: str, batch: Batch) -> None:
            for item in each(data):
                props, claim = read(item), rule.identity and self._claim(rule.identity, item)
                for key in names(item, own) if props or claim else ():
                    if isinstance(key, str):
                        batch.hearsay[key] = props | batch.hearsay.get(key, {})
                        batch.size += 1
                        if claim:
                            batch.claim(key, claim)

        return add

    def _message_rule(self, rule: MessageRule) -> Callable[[Any, str, int, datetime, Batch], None]:
        each, names, urls, members = items(rule.each), self._end(rule.id), every(rule.urls), every(rule.members)
        read = properties(rule.properties, self._unreadable)

        def add(data: Any, own: str, page: int, fetched_at: datetime, batch: Batch) -> None:
            for item in each(data):
                for name in names(item, own):
                    if isinstance(name, str):
                        continue
                    props = read(item)
                    if other_urls := list(dict.fromkeys(_leading_to_no_node(urls(item)))):
                        props["urls"] = other_urls
                    if "text" in props and "language" not in props and (language := detect_language(props["text"])):
                        props["language"] = language
                    if name.author and not name.scoped and rule.id.as_ != "url":
                        props["_author"] = name.author
                    row = batch.message(name, page)
                    if rule.stub:
                        row.hearsay = props | row.hearsay
                    else:
                        row.facts |= props | {"page": page, "fetched_at": fetched_at, "hop": batch.hop}
                        if ids := members(item):
                            row.facts["members"] = ids
                    batch.size += 4  # a message with its text costs about as much to write as four edges

        return add

    def _edge_rule(self, rule: EdgeRule) -> Callable[[Any, str, int, Batch, Found], None]:
        each, sources = items(rule.each), self._end(rule.source)
        targets = [(self._end(target), _kinds(target.type or rule.type)) for target in rule.target]
        pairs_up = rule.source.as_ != "url" and not rule.source.regex
        weigh = getter(rule.weight) if rule.weight else lambda _: 1
        read = properties(rule.properties, self._unreadable) if rule.properties else lambda _: None

        def add(data: Any, own: str, page: int, batch: Batch, found: Found) -> None:
            for item in each(data):
                weight, props = weigh(item), read(item)
                if type(weight) is not int:
                    weight = self._weight(weight)
                origins = _keys(sources(item, own), page, batch)
                for ends, kinds in targets if origins else ():
                    for target_label, target_keys in _keys(ends(item, own), page, batch):
                        for kind in (named := kinds(item)):
                            for source_label, source_keys in origins:
                                if len(target_keys) > 1 and (len(named) > 1 or (len(source_keys) > 1 and pairs_up)):
                                    raise _rows_mixed(self._layer, rule)
                                shape = shape_of(source_label, rule.role, kind, target_label)
                                pairs = [(source, target, kind) for source in source_keys for target in target_keys]
                                _add_up(found.setdefault(shape, {}), pairs, (weight, page, props), shape.adds_up)

        return add

    def _weight(self, value: Any) -> Any:
        if type(value) is Gathered and len(value) < 2:
            value = value[0] if value else None
        try:
            number = 1.0 if value in (None, "") else convert(value, "number")
            return int(number) if number.is_integer() and abs(number) < 2**53 else number
        except (ValueError, TypeError, OverflowError):
            self._unreadable["weight as number"] += 1
            return 1

    def _end(self, end: End) -> Callable[[Any, str], Sequence[Node]]:
        if end.field == OWN_ACCOUNT:
            return lambda _, own: (own,)
        values, naming, account = texts(end), self._naming, self._account
        if end.as_ == "url":
            return lambda item, _: [
                node for text in values(item) for url in urls_in(text) if (node := naming.linked(naming.link(url)))
            ]
        usual = naming.layer_for(end.layer or self._layer)
        named_layer = getter(end.layer_field) if end.layer_field else lambda _: None

        def nodes(item: Any, own: str) -> Sequence[Node]:
            layer = usual
            if not (found := values(item)):
                return ()
            if named := named_layer(item):
                if not re.fullmatch(LAYER_NAME, str(named)):
                    self._unreadable[f"{end.layer_field} as a layer's name"] += 1
                    return ()
                layer = naming.layer_for(str(named))
            if end.as_ == "account":
                return [account(layer, text) for text in found]
            if end.author:
                author = next((account(layer, name) for name in every(end.author)(item)), None)
                return [naming.message(layer, author, text) for text in found]
            return [naming.message(layer, own if layer == layer_of(own) else None, text) for text in found]

        return nodes


def _rows_mixed(layer: str, rule: EdgeRule) -> ConfigError:
    return ConfigError(
        f"layers.{layer}.parser.edges: the rule for {rule.target[0].field} would pair every row's source or kind with "
        "every other row's target. Name the list of rows in `each`, and start the other paths at a row. "
        "Then run `layercrawl rebuild`; nothing fetched is lost."
    )


def _keys(nodes: Sequence[Node], page: int, batch: Batch) -> list[tuple[Label, list[str]]]:
    """The nodes' keys by label. Naming a message creates it."""
    accounts = [node for node in nodes if type(node) is str]
    by_label: list[tuple[Label, list[str]]] = [("Account", accounts)] if accounts else []
    if len(accounts) < len(nodes):
        messages = [node for node in nodes if not isinstance(node, str)]
        for name in messages:
            batch.message(name, page)
        by_label.append(("Message", [name.key for name in messages]))
    return by_label


def _add_up(edges: dict[EdgeKey, EdgeValue], pairs: list[EdgeKey], value: EdgeValue, repeats_add_up: bool) -> None:
    for pair in pairs:
        edges[pair] = (edges[pair][0] + value[0], *value[1:]) if pair in edges and repeats_add_up else value


def _kinds(kind: str | Pick) -> Callable[[Any], list[str]]:
    return (lambda _: [kind]) if isinstance(kind, str) else texts(kind)


def _leading_to_no_node(values: list[str]) -> Iterator[str]:
    for text in values:
        for url in urls_in(text):
            link = destination(url)
            if not (link.account or link.message or link.personal):
                yield url
