"""Reads the HTML of Telegram's web preview: a channel's history, or the card shown in its place."""

import base64
import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal
from urllib.parse import parse_qs

from selectolax.lexbor import LexborHTMLParser, LexborNode

from layercrawl.links.telegram import username

_PREFIX = "tgme_widget_message_"
_MEDIA = {
    "photo_wrap": "photo",
    "video_player": "video",
    "roundvideo_player": "video",
    "document": "document",
    "voice": "voice",
    "sticker_wrap": "sticker",
    "location_wrap": "location",
    "poll": "poll",
}
_FIELDS = ("views", "from_author", "meta", "forwarded_from_name", "reply", "link_preview", "poll_question")
# One pass over a block finds all its parts, which is quicker than a query for each.
_PARTS = ", ".join(
    [*(f".{_PREFIX}{name}" for name in (*_FIELDS, *_MEDIA)), ".js-message_text", ".tgme_reaction", "a.url_button"]
)
_FACTORS = {"": 1, "K": 10**3, "M": 10**6, "B": 10**9}


@dataclass(frozen=True)
class History:
    profile: dict[str, Any]
    messages: list[dict[str, Any]]  # oldest first
    before: int | None  # the cursor of the next older page
    is_readable: bool  # false if it holds something other than the blocks that we know


@dataclass(frozen=True)
class Card:
    kind: Literal["channel", "group", "bot", "user", "unknown"]
    profile: dict[str, Any]
    has_preview: bool = False


def read_page(body: bytes, *, in_outline: bool = False) -> History | Card | None:
    """In outline, a message has only what paging needs."""
    page = LexborHTMLParser(body.decode("utf-8", "replace"))
    if history := page.css_first("section.tgme_channel_history"):
        return _history(page, history, _outline if in_outline else _message)
    if page.css_first(".tgme_page") and not page.css_first(".tgme_page_post"):
        return _card(page)
    # Reserved and blocked names lead to Telegram's home page.
    return Card("unknown", {}) if _text(page.css_first("title")) == "Telegram Messenger" else None


def number(text: str | None) -> int | None:
    """Reads 284, 1.53K and 11 286 994."""
    match = re.match(r"([0-9]{1,12}(?:\.[0-9]+)?)([KMB]?)", re.sub(r"(?<=[0-9])\s(?=[0-9])", "", text or ""))
    return int(Decimal(match[1]) * _FACTORS[match[2]]) if match else None


def _history(
    page: LexborHTMLParser, section: LexborNode, read: Callable[[LexborNode], dict[str, Any] | None]
) -> History:
    blocks = section.css("div.tgme_widget_message[data-post]")
    messages = sorted(filter(None, map(read, blocks)), key=lambda message: message["id"])
    profile: dict[str, Any] = {"type": "channel"}
    if header := page.css_first(".tgme_channel_info"):
        counters = {
            f"{(_text(counter.css_first('.counter_type')) or '').removesuffix('s')}s": number(
                _text(counter.css_first(".counter_value"))
            )
            for counter in header.css(".tgme_channel_info_counter")
        }
        profile |= _about(
            header.css_first(".tgme_channel_info_header_title"), header.css_first(".tgme_channel_info_description")
        )
        profile |= {"verified": header.css_first("i.verified-icon") is not None, "counters": counters}
        profile["followers"] = counters.get("subscribers")
    if messages:
        # The header echoes the name that was asked for; the blocks carry the channel's main one.
        profile["username"] = messages[-1]["channel"]
        profile["channel_id"] = next(filter(None, map(_channel_id, blocks)), None)
    older = section.css_first("a.tme_messages_more[data-before]") or page.css_first("a.tme_messages_more[data-before]")
    previous = re.search(r"before=([0-9]+)", _attribute(page.css_first("link[rel=prev]"), "href") or "")
    before = number(_attribute(older, "data-before") or (previous[1] if previous else None))
    is_empty = section.css_first(".tme_no_messages_found") is not None or not section.text(strip=True)
    is_readable = len(messages) == len(blocks) and any(each["time"] for each in messages) if blocks else is_empty
    return History(profile, messages, before, is_readable)


def _about(title: LexborNode | None, description: LexborNode | None) -> dict[str, Any]:
    return {
        "title": _text(title and (title.css_first("span") or title)),
        "description": _text(description),
        "links": [link for link in _hrefs(description) if not link.startswith("?")],
    }


def _card(page: LexborHTMLParser) -> Card:
    title = page.css_first(".tgme_page_title")
    description = page.css_first(".tgme_page_description")
    if title is None:
        is_withheld = re.search(r"\bposts\b", _text(description) or "")
        return Card("channel", {"type": "channel"}) if is_withheld else Card("unknown", {})
    extras = [_text(extra) or "" for extra in page.css(".tgme_page_extra")]
    subscribers = next((extra for extra in extras if re.search(r"\bsubscribers?\b", extra) and extra[0] != "@"), None)
    members = next((extra for extra in extras if re.search(r"\bmembers?\b", extra) and extra[0] != "@"), None)
    has_preview = page.css_first('a.tgme_page_context_link[href^="/s/"]') is not None
    button = _text(page.css_first(".tgme_action_button_new"))
    kind: Literal["channel", "group", "bot", "user"] = "channel"
    if members:
        kind = "group"
    elif button == "Start Bot":
        kind = "bot"
    elif button == "Send Message" and not subscribers:
        kind = "user"
    verified = title.css_first("i.verified-icon") is not None
    profile = {"type": kind, "followers": number(subscribers or members), "verified": verified}
    return Card(kind, profile | _about(title, description), has_preview)


def _outline(block: LexborNode) -> dict[str, Any] | None:
    channel, _, post = (_attribute(block, "data-post") or "").partition("/")
    if not re.fullmatch(r"[0-9]{1,18}", post):
        return None
    time = block.css_first(f".{_PREFIX}date time[datetime]")
    return {"id": int(post), "channel": username(channel), "time": _attribute(time, "datetime")}


def _message(block: LexborNode) -> dict[str, Any] | None:
    if not (outline := _outline(block)):
        return None
    parts: dict[str, list[LexborNode]] = {}
    media: list[tuple[str, LexborNode]] = []
    # Buttons may stand beside the block, within its wrapper.
    wrapper = block.parent if block.parent and "message_wrap" in (_attribute(block.parent, "class") or "") else block
    for node in wrapper.css(_PARTS):
        for name in (_attribute(node, "class") or "").split():
            parts.setdefault(part := name.removeprefix(_PREFIX), []).append(node)
            if part in _MEDIA:
                media.append((_MEDIA[part], node))
    first = {name: nodes[0] for name, nodes in parts.items()}
    text, meta, forward = (first.get(name) for name in ("js-message_text", "meta", "forwarded_from_name"))
    hrefs = _hrefs(text)
    members = (re.search(r"/([0-9]{1,18})\?single", _attribute(node, "href") or "") for _, node in media)
    reactions = [number(node.text(deep=False).strip()) or 0 for node in parts.get("tgme_reaction", [])]
    return outline | {
        "text": _text(text),
        "views": number(_text(first.get("views"))),
        "signature": _text(first.get("from_author")),
        "edited": meta is not None and "edited" in meta.text(deep=False),
        "service": "service_message" in (_attribute(block, "class") or "").split(),
        "forwarded": forward is not None,
        "forwarded_from_name": _text(forward),
        "forwarded_from": _attribute(forward, "href"),
        "reply_to": _attribute(first.get("reply"), "href"),
        "link_preview": _attribute(first.get("link_preview"), "href"),
        "text_links": [href for href in hrefs if not href.startswith("?")],
        "buttons": [href for node in parts.get("url_button", []) if (href := _attribute(node, "href"))],
        "hashtags": [
            query[1:]
            for href in hrefs
            for query in parse_qs(href[1:]).get("q", [])
            if href[0] == "?" and query[0] == "#"
        ],
        "album_ids": list(dict.fromkeys(int(member[1]) for member in members if member)),
        "media": list(dict.fromkeys(kind for kind, _ in media)),
        "poll": _text(first.get("poll_question")),
        "reactions": sum(reactions) if reactions else None,
        "reaction_kinds": len(reactions),
    }


def _channel_id(block: LexborNode) -> str | None:
    try:  # undocumented, so optional
        view = json.loads(base64.urlsafe_b64decode(f"{_attribute(block, 'data-view')}=="))
        return str(abs(int(view["c"])))
    except (ValueError, KeyError, TypeError):
        return None


def _attribute(node: LexborNode | None, name: str) -> str | None:
    return (node.attributes.get(name) or None) if node else None


def _hrefs(node: LexborNode | None) -> list[str]:
    # Telegram escapes "&" twice in links that have a label.
    hrefs = (_attribute(anchor, "href") for anchor in node.css("a[href]")) if node else ()
    return [href.replace("&amp;", "&") for href in hrefs if href]


def _text(node: LexborNode | None) -> str | None:
    if node is None:
        return None
    for line_break in node.css("br"):
        line_break.replace_with("\n")
    text = node.text()
    if "  " in text:  # spaces that stand alone between two tags show as one
        pieces = (each.text_content or "" for each in node.traverse(include_text=True) if each.is_text_node)
        text = "".join(" " if piece and not piece.strip(" ") else piece for piece in pieces)
    return text.strip() or None
