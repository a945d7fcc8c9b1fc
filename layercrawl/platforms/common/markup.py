"""The text and the links of a piece of HTML."""

import re
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import urljoin

from selectolax.lexbor import LexborHTMLParser, LexborNode


def text_of(tree: LexborHTMLParser) -> str:
    """Changes the tree."""
    tree.strip_tags(["script", "style"])
    for node in tree.css("br, p, li, div, h1, h2, h3, h4, blockquote"):
        node.insert_after("\n")
    return re.sub(r"\s*\n\s*", "\n", tree.text()).strip()


def addresses(nodes: list[LexborNode], base: str = "") -> list[str]:
    def each() -> Iterator[str]:
        for node in nodes:
            with suppress(ValueError):
                yield urljoin(base, (node.attributes.get("href") or "").strip()).replace(" ", "%20")

    return [url for url in dict.fromkeys(each()) if url.lower().startswith(("http://", "https://"))]
