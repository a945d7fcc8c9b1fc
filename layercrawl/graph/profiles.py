"""Reads from the graph what the matcher needs to know."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

from layercrawl.graph import paging
from layercrawl.graph.database import Database
from layercrawl.matching.profiles import MOVED_TO, PROFILE_LINK, VERIFIED_LINK, Post, Profile
from layercrawl.naming import Naming, id_of, layer_of
from layercrawl.parsing.rows import Label

LOAD = 10
_KINDS = [PROFILE_LINK, VERIFIED_LINK, MOVED_TO]  # the weakest first
_NAME_SPACE = re.compile(r"^(?:user|c|group):|^@")


class Profiles:
    def __init__(self, database: Database, naming: Naming) -> None:
        self._database, self._naming = database, naming

    def profiles(self, keys: Iterable[str] | None = None) -> Iterator[Profile]:
        """By default of all accounts but those that turned out not to exist."""
        rows = self._read("profiles", self._all("Account", "node.state <> 'missing'") if keys is None else keys)
        for key, aliases, name, bio, followers, urls, verified_urls, links in rows:
            handles = dict.fromkeys(_NAME_SPACE.sub("", id_of(each)) for each in (key, *aliases))
            linked = dict(sorted(links, key=lambda link: (_KINDS.index(link[1]), link[0])))
            linked.pop(key, None)
            platform = self._naming.platforms.get(layer_of(key), layer_of(key))
            if platform == "web":  # an ending such as .com is no part of a name
                handles = dict.fromkeys(each.rpartition(".")[0] for each in handles)
            yield Profile(
                key,
                platform,
                list(handles),
                name or "",
                bio or "",
                _texts(urls),
                _texts(verified_urls),
                linked,
                followers,
            )

    def posts(self, keys: Iterable[str] | None = None) -> Iterator[Post]:
        keys = self._all("Message", "node.published_at IS NOT NULL") if keys is None else keys
        return (Post._make([*row, _texts(urls), targets]) for *row, urls, targets in self._read("posts", keys))

    def neighbours(self, keys: list[str]) -> Mapping[str, Sequence[str]]:
        return dict(self._read("neighbours", keys))

    def _all(self, label: Label, kept: str) -> Iterator[str]:
        return (key for key, _ in paging.keys(self._database, label, kept, "0", {}))

    def _read(self, name: str, keys: Iterable[str]) -> Iterator[Any]:
        def read(piece: list[str]) -> list[Any]:
            return list(self._database.rows(f"actors/{name}", keys=piece, kinds=_KINDS)[0]["rows"])

        return chain.from_iterable(paging.read_ahead(read, paging.pieces((key, LOAD) for key in keys)))


def _texts(values: list[str | None] | None) -> list[str]:
    return [value for value in values or () if value]
