"""Renders invented channels in the markup of Telegram's web preview."""

import base64
import json
import re
from dataclasses import dataclass, field
from datetime import datetime
from html import escape

PAGE_SIZE = 20


@dataclass
class Post:
    id: int
    time: datetime
    text: str | None = None
    views: int = 1
    links: list[str] = field(default_factory=list)
    forwarded_from: tuple[str, str | None] | None = None  # a name, and a link unless the source is hidden
    reply_to: str | None = None
    album: list[int] = field(default_factory=list)


@dataclass
class Channel:
    name: str
    title: str
    id: int
    subscribers: int = 1
    description: str = ""
    posts: list[Post] = field(default_factory=list)  # oldest first


def page(body: str) -> str:
    return f'<!DOCTYPE html><html><head><meta charset="utf-8"><title>Fiction</title></head><body>{body}</body></html>'


def history(channel: Channel, before: int | None) -> str:
    older = [post for post in channel.posts if before is None or post.id < before]
    shown = older[-PAGE_SIZE:]
    more = f'<a class="tme_messages_more" data-before="{shown[0].id}"></a>' if len(older) > len(shown) else ""
    blocks = (
        "".join(_block(channel, post) for post in shown) or '<div class="tme_no_messages_found">No posts found</div>'
    )
    return page(
        '<div class="tgme_channel_info">'
        f'<div class="tgme_channel_info_header_title"><span>{escape(channel.title)}</span></div>'
        f'<div class="tgme_channel_info_counter"><span class="counter_value">{channel.subscribers}</span>'
        '<span class="counter_type">subscribers</span></div>'
        f'<div class="tgme_channel_info_description">{escape(channel.description)}</div></div>'
        f'<section class="tgme_channel_history">{more}{blocks}</section>'
    )


def card(title: str | None = None, extra: str = "", button: str = "Send Message") -> str:
    """With no title, the card of a name that nobody holds."""
    heading = f'<div class="tgme_page_title"><span>{escape(title)}</span></div>' if title else ""
    action = f'<a class="tgme_action_button_new">{button}</a>'
    return page(f'<div class="tgme_page">{heading}<div class="tgme_page_extra">{escape(extra)}</div>{action}</div>')


def _block(channel: Channel, post: Post) -> str:
    parts = []
    if post.forwarded_from:
        name, link = post.forwarded_from
        tag, href = ("a", f' href="{escape(link)}"') if link else ("span", "")
        parts.append(f'<{tag} class="tgme_widget_message_forwarded_from_name"{href}>{escape(name)}</{tag}>')
    if post.reply_to:
        parts.append(f'<a class="tgme_widget_message_reply" href="{escape(post.reply_to)}"></a>')
    for member in post.album:
        parts.append(
            f'<a class="tgme_widget_message_photo_wrap" href="https://t.me/{channel.name}/{member}?single"></a>'
        )
    if post.text or post.links:
        anchors = (f' <a href="{escape(link)}">{escape(link)}</a>' for link in post.links)
        text = re.sub(r"(?<!\S)#(\w+)", r'<a href="?q=%23\1">#\1</a>', escape(post.text or ""))
        parts.append(f'<div class="tgme_widget_message_text js-message_text">{text}{"".join(anchors)}</div>')
    view = base64.b64encode(json.dumps({"c": -channel.id, "p": post.id}).encode()).decode().rstrip("=")
    return (
        '<div class="tgme_widget_message_wrap">'
        f'<div class="tgme_widget_message" data-post="{channel.name}/{post.id}" data-view="{view}">{"".join(parts)}'
        f'<span class="tgme_widget_message_views">{post.views}</span><span class="tgme_widget_message_meta">'
        f'<a class="tgme_widget_message_date"><time datetime="{post.time.isoformat()}"></time></a></span></div></div>'
    )
