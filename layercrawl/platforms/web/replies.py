"""What a home page and a feed hold."""

import io
import re
from datetime import UTC, datetime
from typing import Any

import feedparser
from selectolax.lexbor import LexborHTMLParser

from layercrawl.links.recognising import destination
from layercrawl.links.web import read
from layercrawl.parsing.fields import filled
from layercrawl.platforms.common.findings import Findings, Json, Person, reference
from layercrawl.platforms.common.markup import addresses, text_of
from layercrawl.platforms.common.replies import PROFILE, Replies

_FEEDS = ", ".join(f'link[rel~="alternate" i][type*="{kind}+xml" i]' for kind in ("rss", "atom", "rdf"))
_ON_MASTODON = re.compile(r"https://(?!(?:www\.)?(?:medium|substack)\.com)([^/]+)/@([\w.-]+)/?")


class WebReplies(Replies):
    """`facts` has the `site`, and the `url` from which the page came."""

    @staticmethod
    def parse(body: bytes) -> Json:
        return body

    def items(self) -> list[Json]:
        if self.part == PROFILE:
            return [LexborHTMLParser(self.content if self.facts["is_own"] else b"", encoding=True)]
        headers = {"content-location": self.facts["url"], "content-type": "application/xml"}
        feed = feedparser.parse(io.BytesIO(self.content), response_headers=headers)  # bytes might be read as a path
        if not feed.get("version"):
            raise ValueError("not a feed")
        entries = [entry if self._named(entry) else None for entry in feed.entries]
        return sorted(entries, key=lambda entry: (entry and self.time(entry)) or "", reverse=True)

    def person(self, item: Json) -> Person:
        claimed = addresses(item.css('a[rel~="me" i], link[rel~="me" i]'), self.facts["url"])
        # Any host can be an instance, and an address of this form that a site calls its own is most likely on one.
        federated = {
            url: at for url in claimed if destination(url).kind == "none" and (at := _ON_MASTODON.fullmatch(url))
        }
        title = item.css_first("title")
        return filled(
            name=_meta(item, 'property="og:site_name"') or (title and " ".join(title.text().split())),
            bio=_meta(item, 'name="description"'),
            links=[url for url in claimed if url not in federated and not self._is_own(url)],
            on_mastodon=[f"{at[2]}@{at[1]}" for at in federated.values()],
        )

    def profile(self, item: Json) -> Findings:
        linked = addresses(item.css('a[href]:not([rel~="me" i])'), self.facts["url"]) or [self.facts["url"]]
        return {"profile": self.person(item), "links": [url for url in linked if not self._is_own(url)]}

    def feeds(self, page: Json) -> list[str]:
        announced = addresses(page.css(_FEEDS), self.facts["url"])
        return [url for url in announced if "comments" not in url]

    def asks_to_be_left_out(self, page: Json) -> bool:
        return bool(
            re.search(
                r"\b(noindex|none)\b(?!\s*:)", re.sub(r"[\w-]+\s*:\s*\w+", "", _meta(page, 'name="robots"') or "")
            )
        )

    def time(self, item: Json) -> str | None:
        at = item.get("published_parsed") or dict.get(item, "updated_parsed")
        return (
            datetime(at[0], at[1], at[2], at[3], at[4], tzinfo=UTC).replace(second=min(at[5], 59)).isoformat()
            if at
            else None
        )

    def post(self, item: Json) -> Findings:
        url, named = self._address(item), self._named(item)
        body = LexborHTMLParser(item["content"][0]["value"] if item.get("content") else item.get("summary") or "")
        links = [each for each in addresses(body.css("a[href]"), url) if each.partition("#")[0] != url]
        title = text_of(LexborHTMLParser(item.get("title") or ""))
        article = named | filled(
            title=title,
            text="\n".join(filter(None, (title, text_of(body)))),
            time=self.time(item),
            url=url,
            signature=item.get("author"),
            links=links,
            all_links=links,
        )
        if named["author"] == self.facts["site"]:
            return {"posts": [article]}
        return {"reposts": [named | filled(time=self.time(item))], "originals": [article]}

    def _address(self, entry: Json) -> str:
        return str(entry.get("feedburner_origlink") or entry.get("link") or entry.get("id") or "")

    def _named(self, entry: Json) -> dict[str, Any]:
        """An entry with no page of its own is the site's, under its id."""
        link = read(self._address(entry)) if "://" in self._address(entry) else None
        if link and link.account and link.message:
            return reference(link.message, link.account)
        own = entry.get("id") or entry.get("link")
        return reference(f"#{own}", self.facts["site"]) if own else {}

    def _is_own(self, url: str) -> bool:
        return bool((link := read(url)) and link.account == self.facts["site"])


def _meta(page: LexborHTMLParser, which: str) -> str | None:
    node = page.css_first(f"meta[{which} i]")
    return (node.attributes.get("content") or "").strip() if node else None
