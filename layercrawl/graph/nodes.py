"""The properties that follow from a node's key."""

from layercrawl.draws import draw
from layercrawl.naming import Naming
from layercrawl.parsing.rows import Label, Props


def from_key(label: Label, key: str, naming: Naming) -> Props:
    layer, _, identifier = key.partition(":")
    if label == "Message":
        return {"key": key, "layer": layer, "url": naming.message_url(key)}
    return {"key": key, "layer": layer, "handle": identifier, "url": naming.account_url(key), "draw": draw(key)}
