"""Keys: how a handle, an id or a URL becomes the one name of a node."""

from collections.abc import Mapping
from hashlib import blake2b
from typing import NamedTuple

from layercrawl.errors import closest
from layercrawl.links import web
from layercrawl.links.base import Link, Platform
from layercrawl.links.recognising import OTHER_NAMES, PLATFORMS, destination

LONGEST_ID = 500  # Neo4j refuses to index a key of more than about 8 kB
LAYER_NAME = r"[^\W_][\w-]{0,63}"


class MessageName(NamedTuple):
    key: str
    author: str | None  # an account's key
    scoped: bool  # whether the key starts with the author's, and so changes with it


def make_key(layer: str, identifier: str) -> str:
    if len(identifier) > LONGEST_ID:
        identifier = f"{identifier[:100]}~{blake2b(identifier.encode(), digest_size=16).hexdigest()}"
    return f"{layer}:{identifier}"


def layer_of(key: str) -> str:
    return key.partition(":")[0]


def id_of(key: str) -> str:
    return key.partition(":")[2]


def misspelt_layer(name: str, defined: list[str]) -> str | None:
    """Says so if `name` is neither a layer nor a platform, but very like a layer."""
    if name in defined or name in PLATFORMS:
        return None
    close = closest(name, [*defined, *PLATFORMS], likeness=0.8)
    return f'unknown layer "{name}". Did you mean "{close}"?' if close else None


class Naming:
    def __init__(self, platforms: Mapping[str, str]) -> None:
        """`platforms` gives each defined layer's platform."""
        self.platforms = dict(platforms)
        self._layers = {platform: layer for layer, platform in platforms.items()}
        self.web = self._layers.get(web.PLATFORM.name)  # its layer; without one, links to sites make no nodes

    def layer_for(self, name: str) -> str:
        """The layer that a layer's or a platform's name stands for."""
        return (
            name
            if name in self.platforms
            else self._layers.get(OTHER_NAMES.get(name, name), OTHER_NAMES.get(name, name))
        )

    def platform(self, layer: str) -> Platform | None:
        return web.PLATFORM if layer == self.web else PLATFORMS.get(self.platforms.get(layer, layer))

    def account_id(self, layer: str, text: str) -> str:
        """On a known platform, spellings and URLs of one account agree. Elsewhere an id is taken as it is."""
        platform = self.platform(layer)
        if platform is None:
            return text
        if "/" in text or text.count(".") > 1:
            link = destination(text)
            if link.platform == platform.name and link.account:
                return link.account
        return platform.handle(text) or text

    def account(self, layer: str, text: str) -> str:
        return make_key(layer, self.account_id(layer, text))

    def message(self, layer: str, author: str | None, identifier: str) -> MessageName:
        platform = self.platform(layer)
        if author and (platform is None or platform.ids_need_account):
            return MessageName(f"{author}/{id_of(make_key(layer, identifier))}", author, True)
        return MessageName(make_key(layer, identifier), author, False)

    def link(self, url: str) -> Link:
        link = destination(url)
        return (web.read(url) or link) if self.web and not (link.account or link.message) else link

    def linked(self, link: Link) -> str | MessageName | None:
        """The account's key or the message that a link leads to, if it leads to a node."""
        if link.platform is None:
            return None
        layer = self._layers.get(link.platform, link.platform)
        account = make_key(layer, link.account) if link.account else None
        return self.message(layer, account, link.message) if link.message else account

    def account_url(self, key: str) -> str | None:
        platform = self.platform(layer_of(key))
        return platform.account_url(id_of(key)) if platform and ":mcl:" not in key else None

    def message_url(self, key: str) -> str | None:
        platform = self.platform(layer_of(key))
        author, _, identifier = id_of(key).rpartition("/")
        if identifier.startswith("mcl:") or "/#" in key:  # ids that no address holds
            return None
        return platform.message_url(author or None, identifier) if platform else None
