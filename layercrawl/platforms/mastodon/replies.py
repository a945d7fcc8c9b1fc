"""What Mastodon's replies hold. Its ids are one instance's own, so none of another's names a node."""

import re
from hashlib import sha256
from typing import Any

from selectolax.lexbor import LexborHTMLParser

from layercrawl.parsing.fields import every, filled, getter
from layercrawl.platforms.common.findings import Findings, Json, Person, identifier, reference
from layercrawl.platforms.common.markup import addresses, text_of
from layercrawl.platforms.common.replies import PROFILE, Replies

_LINKS = "a[href]:not(.mention):not(.hashtag)"


class MastodonReplies(Replies):
    def items(self) -> list[Json]:
        if self.part == PROFILE:
            return [self.content]
        if type(self.content) is not list:
            raise TypeError("not a list")
        # What is left of a boost whose original has been taken out is no post.
        return [
            None if item and str(item.get("uri")).endswith("/activity") and not item.get("reblog") else item
            for item in self.content
        ]

    def opted_out(self, value: dict[str, Any]) -> str | None:
        account = (value.get("reblog") or value).get("account") or value
        return self.name_of(account) if type(account) is dict and account.get("noindex") is True else None

    def name_of(self, account: Json) -> str:
        name = identifier(account["acct"]).lower()
        return name if "@" in name else f"{name}@{self.facts['domain']}"

    def person(self, item: Json) -> Person:
        note, name = LexborHTMLParser(item.get("note") or ""), self.name_of(item)
        person = filled(
            account=name,
            name=item.get("display_name"),
            followers=item.get("followers_count"),
            following=item.get("following_count"),
            post_count=item.get("statuses_count"),
            created_at=item.get("created_at"),
        )
        if self.part == PROFILE:
            fields = [
                (each, addresses(LexborHTMLParser(each["value"]).css(_LINKS))) for each in item.get("fields") or ()
            ]
            person |= filled(
                main=self.facts.get("main"),
                url=item.get("url"),
                type="bot" if item.get("bot") else "group" if item.get("group") else None,
                links=[*addresses(note.css(_LINKS)), *(url for _, urls in fields for url in urls)],
                verified_links=[url for field, urls in fields if field.get("verified_at") for url in urls],
                moved_to=item.get("moved") and self.name_of(item["moved"]),
            )
        return person | filled(bio=text_of(note))

    def time(self, item: Json) -> str | None:
        return str(item["created_at"])

    def named(self, status: Json) -> dict[str, str]:
        """By the number in its address at home; other programs' posts by their `uri`."""
        at_home = re.fullmatch(r"https?://[^/]+/@[^/@]+/([0-9]+)", status.get("url") or "")
        own = at_home[1] if at_home else sha256(identifier(status["uri"]).encode()).hexdigest()[:20]
        return reference(own, self.name_of(status["account"]))

    def post(self, item: Json) -> Findings:
        if original := item.get("reblog"):
            repost = self.named(original) | {"time": item["created_at"]}
            return {
                "reposts": [repost],
                "originals": [self._message(original)],
                "others": [self.person(original["account"])],
            }
        post, author = self._message(item), self.person(item["account"])
        found: Findings = {"account": author["account"], "profile": author, "posts": [post]}
        if getter("quote.state")(item) == "accepted" and (quoted := item["quote"].get("quoted_status")):
            post["quote_of"] = self.named(quoted)
            post["links"] = [url for url in post.get("links", ()) if url not in (quoted.get("url"), quoted["uri"])]
            found |= {"originals": [self._message(quoted)], "others": [self.person(quoted["account"])]}
        parent, parents = item.get("in_reply_to_id"), self.facts.get("parents", {})
        if parents.get(parent):
            post["reply_to"] = parents[parent]
        elif parent and parent not in parents:
            people = [each for each in (item["account"], *(item.get("mentions") or ())) if self._is_kept(each)]
            post["reply_to_account"] = [
                self.name_of(each) for each in people if each.get("id") == item.get("in_reply_to_account_id")
            ]
        return found

    def _is_kept(self, account: Json) -> bool:
        return self.name_of(account) not in self.facts.get("left_out", ())

    def _message(self, status: Json) -> dict[str, Any]:
        content = LexborHTMLParser(status.get("content") or "")
        for repeat in content.css(".quote-inline") if status.get("quote") else ():
            repeat.decompose()
        skipped = {*every("mentions[].url")(status), *every("tags[].url")(status)}
        links = [url for url in addresses(content.css(_LINKS)) if url not in skipped] or every("card.url")(status)
        return self.named(status) | filled(
            text="\n".join(filter(None, (status.get("spoiler_text"), text_of(content)))),
            time=status["created_at"],
            language=status.get("language"),
            url=status.get("url") or status["uri"],
            hashtags=every("tags[].name")(status),
            likes=status.get("favourites_count"),
            comments=status.get("replies_count"),
            shares=status.get("reblogs_count"),
            mentions=[self.name_of(each) for each in status.get("mentions") or () if self._is_kept(each)],
            links=links,
            all_links=links,
        )
