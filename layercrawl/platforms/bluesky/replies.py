"""What Bluesky's replies hold."""

import re
from typing import Any

from layercrawl.connectors.base import SEARCH
from layercrawl.connectors.coverage import time_or_none
from layercrawl.links.recognising import urls_in
from layercrawl.parsing.fields import every, filled, getter
from layercrawl.platforms.common.findings import Findings, Json, Person, identifier, reference
from layercrawl.platforms.common.replies import PROFILE, Replies

_POST = re.compile(r"at://(did:[^/]+)/app\.bsky\.feed\.post/([^/]+)")
_LISTS = {"posts": "feed", SEARCH: "posts"}


class BlueskyReplies(Replies):
    def items(self) -> list[Json]:
        if self.part == PROFILE:
            return [self.content]
        listed = list(self.content[_LISTS.get(self.part, self.part)])
        if self.part == "posts":
            return [item if item["post"] and not _is(item.get("reason"), "reasonPin") else None for item in listed]
        return [item and {"post": item} for item in listed] if self.part == SEARCH else listed

    def opted_out(self, value: dict[str, Any]) -> str | None:
        account = value.get("author") or value
        labels = account.get("labels") or () if type(account) is dict and "did" in account else ()
        is_out = any(label.get("val") == "!no-unauthenticated" for label in labels)
        return str(account["did"]) if is_out else None

    def person(self, item: Json) -> Person:
        did, handle = identifier(item["did"]), item["handle"]
        handle = None if handle == "handle.invalid" else handle  # many accounts have that
        return filled(
            account=did,
            id=did,
            main=did,
            aliases=handle and [handle],
            username=handle,
            name=item.get("displayName"),
            bio=item.get("description"),
            followers=item.get("followersCount"),
            following=item.get("followsCount"),
            post_count=item.get("postsCount"),
            created_at=item.get("createdAt"),
            # Only of the account itself: a list of follows would bring in every site that its members name.
            links=[*every("website")(item), *urls_in(item.get("description") or "")] if self.part == PROFILE else [],
        )

    def time(self, item: Json) -> str | None:
        return item["reason"]["indexedAt"] if _is(item.get("reason"), "reasonRepost") else _time(item["post"])

    def post(self, item: Json) -> Findings:
        view = item["post"]
        author, post = self.person(view["author"]), self._message(view, view["record"])
        if _is(item.get("reason"), "reasonRepost"):
            repost = reference(post["id"], post["author"]) | {"time": self.time(item)}
            return {"reposts": [repost], "originals": [post], "others": [author]}
        found: Findings = {"account": author["account"], "profile": author, "posts": [post]}
        quoted = getter("embed.record.record")(view) or getter("embed.record")(view)
        beside = [(quoted, "value"), (getter("reply.parent")(item), "record")]
        shown = [(each, each[name]) for each, name in beside if each and name in each and self._named(each.get("uri"))]
        found["originals"] = [self._message(each, record) for each, record in shown]
        return found | {"others": [self.person(each["author"]) for each, _ in shown]}

    def _message(self, view: Json, record: Json) -> dict[str, Any]:
        features = [each for facet in record.get("facets") or () for each in facet["features"]]
        cards = every("embed.external.uri")(record) + every("embed.media.external.uri")(record)
        links = list(dict.fromkeys([*(each["uri"] for each in features if _is(each, "link")), *cards]))
        mentions = [each["did"] for each in features if _is(each, "mention")]
        own = _POST.fullmatch(view["uri"])
        if own is None:
            raise ValueError("not a post")
        return filled(
            id=own[2],
            author=own[1],
            text=record.get("text"),
            time=_time(view),
            created_at=record.get("createdAt"),
            indexed_at=view.get("indexedAt"),
            language=next(iter(record.get("langs") or ()), None),
            hashtags=[*(each["tag"] for each in features if _is(each, "tag")), *(record.get("tags") or ())],
            likes=view.get("likeCount"),
            comments=view.get("replyCount"),
            shares=view.get("repostCount"),
            mentions=[did for did in mentions if did not in self.facts.get("left_out", ())],
            links=links,
            all_links=links,
            reply_to=self._named(getter("reply.parent.uri")(record)),
            quote_of=self._named(getter("embed.record.record.uri")(record) or getter("embed.record.uri")(record)),
        )

    def _named(self, uri: Json) -> dict[str, str] | None:
        """A quote may also be of a list or a feed."""
        post = _POST.fullmatch(uri or "")
        return reference(post[2], post[1]) if post and post[1] not in self.facts.get("left_out", ()) else None


def _is(value: Json, kind: str) -> bool:
    return bool(value) and str(value.get("$type")).endswith(f"#{kind}")


def _time(view: Json) -> str | None:
    """Authors can set any time. Feeds go by the earlier of theirs and the server's."""
    stated = (view.get("record") or view.get("value") or {}).get("createdAt")
    times = [at for at in map(time_or_none, (stated, view.get("indexedAt"))) if at]
    return min(times).isoformat() if times else None
