"""Telegram Desktop's exports, and messages as Telethon and tegracli write them."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from layercrawl.links.recognising import destination
from layercrawl.parsing.fields import every, filled, getter
from layercrawl.platforms.common.exports import Unwanted
from layercrawl.platforms.common.findings import Findings, Json, Person, identifier, reference
from layercrawl.values import parse_time

Entity = tuple[str, str, str | None]  # its type, its text, and the address or the account's number behind it
_PEERS = ("channel_id", "user_id", "chat_id")


def channel(number: Json, username: str | None, **more: Any) -> Person:
    return filled(account=f"id:{identifier(number)}", id=identifier(number), main=username, **more)


def from_desktop(item: Json, chat: Json, username: str | None) -> Findings:
    own = channel(chat["id"], username, name=chat.get("name"))
    if "date_unixtime" not in item:
        raise Unwanted("only a local time with no zone; export the chat again with a newer Telegram Desktop")
    entities = [(each["type"], each["text"], each.get("href") or each.get("user_id")) for each in item["text_entities"]]
    is_service, source = item["type"] == "service", _bare(item.get("forwarded_from_id"))
    parent = None if is_service else item.get("reply_to_message_id")
    buttons = [
        each["data"] for row in item.get("inline_bot_buttons") or () for each in row if each.get("type") == "url"
    ]
    post = _linking(entities, buttons, is_forward="forwarded_from" in item) | filled(
        id=identifier(item["id"]),
        text="".join(text for _, text, _ in entities),
        time=datetime.fromtimestamp(int(item["date_unixtime"]), UTC).isoformat(),
        signature=item.get("author") or (item.get("from") if _bare(item.get("from_id")) != own["account"] else None),
        service=is_service,
        forwarded_from_name=item.get("forwarded_from"),
        forward_of_account=source,
        reply_to=parent and reference(parent, _bare(item.get("reply_to_peer_id")) or own["account"]),
    )
    others = [filled(account=source, name=item.get("forwarded_from"))] if source else []
    return filled(account=own["account"], profile=own, posts=[post], others=others)


def from_telethon(item: Json, username: str | None) -> Findings:
    if item["_"] in ("Channel", "User", "Chat"):
        return {"account": (own := _profile(item))["account"], "profile": own}
    if item["_"] not in ("Message", "MessageService"):
        raise Unwanted("neither a message nor a channel")
    account, text, forward = (
        _peer(item.get("peer_id") or item["to_id"]) or "",
        item.get("message") or "",
        item.get("fwd_from"),
    )
    buttons = every("reply_markup.rows[].buttons[].url")(item) + every("reply_markup.rows[].buttons[].type.url")(item)
    is_service, reply = item["_"] == "MessageService", item.get("reply_to") or item
    parent = None if is_service else reply.get("reply_to_msg_id")
    entities, further = list(_entities(text, item)), [*every("media.webpage.url")(item), *buttons]
    post = _linking(entities, further, is_forward=bool(forward)) | filled(
        id=identifier(item["id"]),
        album=item.get("grouped_id"),
        text=text,
        time=parse_time(item["date"]).isoformat(),
        views=item.get("views"),
        shares=item.get("forwards"),
        comments=getter("replies.replies")(item),
        signature=item.get("post_author"),
        service=is_service,
        forwarded_from_name=forward and forward.get("from_name"),
        reply_to=parent and reference(parent, _peer(reply.get("reply_to_peer_id")) or account),
    )
    originals = []
    if source := forward and (_peer(forward) or _peer(forward.get("from_id"))):
        if forward.get("channel_post"):
            post["forward_of"] = reference(forward["channel_post"], source)
            told = filled(text=text, time=parse_time(forward["date"]).isoformat())
            originals.append(_linking(entities, further, is_forward=False) | told | post["forward_of"])
        else:
            post["forward_of_account"] = source
    own = _profile(item["user"]) if item.get("user") else channel(account.removeprefix("id:"), username)
    return filled(
        account=account, profile=own if own["account"] == account else None, posts=[post], originals=originals
    )


def with_albums_joined(posts: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """As on the web, an album is one message under its first id."""
    albums: dict[Any, list[dict[str, Any]]] = {}
    for post in posts:
        albums.setdefault(post.get("album", post["id"]), []).append(post)
    joined = []
    for parts in albums.values():
        parts.sort(key=lambda part: int(part["id"]) if "album" in part else 0)
        whole = {name: value for part in reversed(parts) for name, value in part.items()}
        joined.append(whole | ({"members": [part["id"] for part in parts]} if len(parts) > 1 else {}))
    return joined


def _profile(item: Json) -> Person:
    name = item.get("title") or " ".join(filter(None, (item.get("first_name"), item.get("last_name"))))
    usernames = [*every("username")(item), *every("usernames[].username")(item)]
    return channel(item["id"], next(iter(usernames), None), name=name, followers=item.get("participants_count"))


def _peer(peer: Json) -> str | None:
    if type(peer) is int:
        return f"id:{peer}"
    return next((f"id:{peer[name]}" for name in _PEERS if peer and peer.get(name)), None)


def _bare(peer: str | None) -> str | None:
    return re.sub("^[a-z]*", "id:", str(peer), count=1) if peer else None


def _entities(text: str, item: Json) -> Iterator[Entity]:
    units = text.encode("utf-16-le", "surrogatepass")  # in which Telegram counts
    names = {
        "Url": "link",
        "TextUrl": "text_link",
        "Mention": "mention",
        "MentionName": "mention_name",
        "Hashtag": "hashtag",
    }
    for each in item.get("entities") or ():
        if kind := names.get(each["_"].removeprefix("MessageEntity")):
            shown = units[2 * each["offset"] : 2 * (each["offset"] + each["length"])].decode("utf-16-le", "replace")
            yield kind, shown, each.get("url") or each.get("user_id")


def _linking(entities: list[Entity], further: list[str], *, is_forward: bool) -> dict[str, Any]:
    forms = {
        "link": "{0}",
        "text_link": "{1}",
        "mention": "https://t.me/{0}",
        "mention_name": "https://t.me/c/{1}?boost",
    }
    written = [forms[kind].format(text.removeprefix("@"), behind) for kind, text, behind in entities if kind in forms]
    urls = [url if "://" in url else f"https://{url}" for url in dict.fromkeys([*written, *further])]
    urls = [url for url in urls if not destination(url).personal]
    named = {
        url: link.account
        for url in urls
        if (link := destination(url)).platform == "telegram" and link.kind == "account"
    }
    found = filled(
        hashtags=[text[1:] for kind, text, _ in entities if kind == "hashtag"], all_links=urls, forwarded=is_forward
    )
    if is_forward:
        return found | filled(forwarded_links=urls)
    return found | filled(mentions=list(named.values()), links=[url for url in urls if url not in named])
