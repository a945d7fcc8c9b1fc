"""Turns an account, as a researcher writes it, into its key."""

import re
import unicodedata
from typing import NamedTuple

from layercrawl.config.models import Config
from layercrawl.links.base import Link
from layercrawl.links.recognising import destination
from layercrawl.naming import LONGEST_ID, Naming, make_key


class Named(NamedTuple):
    key: str
    is_message: bool = False  # a message whose URL hides its author


def actor_name(text: str | None) -> str | None:
    return " ".join(unicodedata.normalize("NFC", text or "").split()) or None


def actor_key(name: str | None, identifier: str | None) -> str:
    """Name and id together, since two tables may both count their rows from 1."""
    return make_key("actor", (name or "").casefold() + (f"#{identifier}" if identifier else ""))


def read_account(written: str, layer: str | None, config: Config, naming: Naming) -> Named:
    """Raises ValueError, with the rest of a sentence about `written`."""
    # Names copied from a chat often bring direction marks and zero-width spaces with them.
    text = re.sub("[\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]", "", written).strip()
    if not text:
        raise ValueError("is empty. Give an account, or remove the entry.")
    if len(text) > LONGEST_ID and "/" not in text:
        raise ValueError(f"is longer than {LONGEST_ID} characters.")
    link = destination(text) if "." in text or "/" in text else Link("none")
    if link.platform and (layer is None or (layer not in config.layers and not naming.platform(layer))):
        layer = naming.layer_for(link.platform)  # also if listed under a name of the user's own
    if layer is None and naming.web and link.kind == "none" and "://" in text:
        layer = naming.web
    if layer is None:
        if len(config.layers) != 1:
            raise ValueError("could be on any layer. Give its URL, or name its layer: in a table, in a column `layer`.")
        layer = next(iter(config.layers))
    platform = naming.platform(layer)
    if platform and ("/" in text or link.account):
        if link.platform not in (None, platform.name):
            raise ValueError(f"is on {link.platform}, not {platform.name}. List it under that layer.")
        if link.account:
            return Named(make_key(layer, link.account))
        if link.message:
            return Named(naming.message(layer, None, link.message).key, is_message=True)
        if link.platform:
            what = {"invite": "is an invitation to a private chat", "shortlink": "is a short link"}
            raise ValueError(f"{what.get(link.kind, 'names no account')}. Give the account's public name or address.")
    if layer in config.layers:
        text = config.layers[layer].connector_type.seed_id(text)
    return Named(naming.account(layer, text))
