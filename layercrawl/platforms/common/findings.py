"""The one form into which platforms' replies and exports are brought. rules.yaml makes the graph of it."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from layercrawl.parsing.fields import as_text, filled

RULES = Path(__file__).with_name("rules.yaml")
LISTS = ("others", "posts", "originals", "reposts", "follows", "followers", "links")
UNREADABLE = (AttributeError, IndexError, KeyError, TypeError, ValueError)  # what a reply of another shape raises

Json = Any
Findings = dict[str, Any]  # the `account` that they are about, its `profile`, and the LISTS
Person = dict[str, Any]  # the `account` that stands for it; `id`, `main` and `aliases` if it has several names

_HASHTAG = re.compile(r"(?<![\w/&])#(\w*[^\W\d]\w*)")


def identifier(value: Json) -> str:
    if type(value) not in (str, int) or not (text := as_text(value).replace("\0", "").strip()):
        raise ValueError("an id is missing")
    return text


def numbered(number: Json, username: str | None = None, **more: Any) -> Person:
    """An account that its number stands for, since its name may change."""
    own = identifier(number)
    known_as = {"id": own, "aliases": [username], "username": username} if username else {}
    return filled(account=f"id:{own}", **known_as, **more)


def reference(post: Json, author: str | None) -> dict[str, str]:
    return filled(id=identifier(post), author=author)


def hashtags_in(text: str | None) -> list[str]:
    return _HASHTAG.findall(text or "")


def combined(account: str, parts: Iterable[Findings]) -> Findings:
    """Whatever comes twice counts once, in its fullest form."""
    whole: Findings = {"account": account}
    lists: dict[str, dict[Any, Any]] = {}
    for part in parts:
        for name, found in part.items():
            if name in LISTS:
                known = lists.setdefault(name, {})
                for item in found:
                    if type(item) is not dict:
                        known[item] = item
                        continue
                    key = item.get("account") or (item.get("author"), item["id"])
                    known[key] = item | known[key] if key in known else item
            elif name == "profile":
                whole[name] = whole.get(name, {}) | found
    return whole | {name: list(known.values()) for name, known in lists.items() if known}


def hearsay(findings: Findings) -> Findings:
    """For what is told in passing, or long ago: its profile fills gaps, and overwrites nothing."""
    if profile := findings.pop("profile", None):
        findings["others"] = [profile, *findings.get("others", ())]
    return findings
