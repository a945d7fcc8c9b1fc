"""Rewrites a page without some accounts. What it says of all others stays exactly as it was."""

import dataclasses
import json
import re
from collections.abc import Set
from typing import Any

from msgspec.structs import replace

from layercrawl.connectors.base import REDACTED, Page, Task
from layercrawl.connectors.tables.base import as_json
from layercrawl.naming import MessageName, id_of, make_key
from layercrawl.parsing.rows import Batch, Record
from layercrawl.replay.blueprint import Blueprint
from layercrawl.replay.forgotten import STAND_IN
from layercrawl.replay.reading import decoded

_WORD = re.compile(r"\w+")


class Redactor:
    def __init__(self, accounts: Set[str], messages: Set[str], blueprint: Blueprint) -> None:
        self._keys, self._blueprint = accounts | messages, blueprint
        self.forgotten = blueprint.forgotten.with_also(self._keys)
        ids = {id_of(key).lower() for key in accounts}
        message_ids = {id_of(key).lower() for key in messages if "/" not in key}
        self._names = ids | message_ids | {re.sub(r"^(id|user|c|group):|^@", "", each) for each in ids}
        telling = (each.rpartition(":")[2] for each in ids | message_ids)
        self._words = {word[0] for each in telling if (word := _WORD.search(each))}

    def is_named_in(self, text: str) -> bool:
        """Quick, and errs towards yes."""
        return not self._words.isdisjoint(_WORD.findall(text.lower()))

    def is_its(self, layer: str, name: str) -> bool:
        return make_key(layer, name) in self._keys or self._blueprint.naming.account(layer, name) in self._keys

    def stand_in(self, layer: str, name: str) -> str:
        return f"{STAND_IN}-{self.forgotten.hashed(make_key(layer, name))}" if self.is_its(layer, name) else name

    def redacted(self, layer: str, page: Page) -> Page | None:
        """None if it needs no change."""
        is_about_them = any(
            self.is_its(layer, name) for name in (*page.task.accounts, *page.task.passed_on, *page.outcomes)
        )
        if not (is_about_them or self.is_named_in(f"{page.body.decode('utf-8', 'replace')} {page.scope}")):
            return None
        records = decoded(page)
        kept = [self._without_them(layer, page, record) for record in records if not self.is_its(layer, record.account)]
        body = json.dumps([[record.account, record.data] for record in kept], default=as_json)
        if not is_about_them and kept == records and self.is_named_in(body):
            return None
        digest = {"digest": page.scope["digest"]} if isinstance(page.scope, dict) and "digest" in page.scope else {}
        outcomes, passed_on = (
            {
                self.stand_in(layer, name): replace(each, reason=None) if self.is_its(layer, name) else each
                for name, each in own.items()
            }
            for own in (page.outcomes, page.passed_on)
        )
        task = Task([self.stand_in(layer, name) for name in page.task.accounts], page.task.part)
        changes = {"body": body.encode(), "url": None, "scope": {REDACTED: True} | digest}
        return replace(page, task=task, outcomes=outcomes, passed_on=passed_on, **changes)

    def _without_them(self, layer: str, page: Page, record: Record) -> Record:
        """A value may only look like their name, so each way of scrubbing, the fullest first, must prove harmless."""
        whole = record.data
        parts = {name: each for name, each in whole.items() if name != "reply"} if type(whole) is dict else whole
        expected = self._parsed(layer, page, record)
        for data, with_objects in ((parts, True), (whole, True), (parts, False), (whole, False)):
            if (scrubbed := self._scrubbed(data, with_objects)) == data and not self.is_named_in(repr(whole)):
                break
            if self._parsed(layer, page, Record(record.account, scrubbed)) == expected:
                return Record(record.account, scrubbed)
        return record

    def _parsed(self, layer: str, page: Page, record: Record) -> Batch | None:
        batch = self._blueprint.tried(layer, page.connector, record)
        return batch and dataclasses.replace(self.forgotten.without(batch), size=0)

    def _scrubbed(self, value: Any, with_objects: bool) -> Any:
        if type(value) is list:
            return [
                self._scrubbed(each, with_objects) for each in value if not self._stands_for_them(each, with_objects)
            ]
        if type(value) is not dict:
            return value
        return {
            name: None if self._stands_for_them(each, False) else self._scrubbed(each, with_objects)
            for name, each in value.items()
            if name.lower() not in self._names
        }

    def _stands_for_them(self, value: Any, with_objects: bool) -> bool:
        if type(value) is dict:
            own = (each for name, each in value.items() if not name.endswith(("_account", "_name", "_in", "text")))
            return with_objects and any(type(each) is str and each.lower() in self._names for each in own)
        if type(value) is not str or " " in value:
            return False
        naming = self._blueprint.naming
        node = naming.linked(naming.link(value)) if "/" in value else None
        keys = node[:2] if isinstance(node, MessageName) else (node,)
        return value.lower().removeprefix("@") in self._names or not self._keys.isdisjoint(keys)
