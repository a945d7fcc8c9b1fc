"""What the replies of X's API v2 hold, under either of its two sets of names, also as twarc2 flattens them."""

from functools import cached_property
from html import unescape
from typing import Any

from layercrawl.links.recognising import destination
from layercrawl.parsing.fields import every, filled
from layercrawl.platforms.common.findings import Findings, Json, Person, identifier, numbered, reference
from layercrawl.platforms.common.replies import PEOPLE, PROFILE, Replies

_REFERENCES = {"retweeted": "repost_of", "reposted": "repost_of", "quoted": "quote_of", "replied_to": "reply_to"}
_PROFILE_LINKS = every("entities.url.urls[].expanded_url"), every("entities.description.urls[].expanded_url")


class TwitterReplies(Replies):
    def items(self) -> list[Json]:
        data = (
            self.content["data"] if self.part == PROFILE or "meta" not in self.content else self.content.get("data", [])
        )
        return data if type(data) is list else [data]

    @cached_property
    def _users(self) -> dict[str, Json]:
        return {user["id"]: user for user in (self.content.get("includes") or {}).get("users", ())}

    @cached_property
    def _posts(self) -> dict[str, Json]:
        includes = self.content.get("includes") or {}
        return {post["id"]: post for post in includes.get("tweets") or includes.get("posts") or ()}

    def person(self, item: Json, *, with_links: bool = True) -> Person:
        counts = item.get("public_metrics") or {}
        has_links = with_links and self.part not in PEOPLE and "entities" in item
        return numbered(
            item["id"],
            item.get("username"),
            name=item.get("name"),
            bio=item.get("description"),
            followers=counts.get("followers_count"),
            following=counts.get("following_count"),
            post_count=counts.get("tweet_count", counts.get("post_count")),
            created_at=item.get("created_at"),
            verified=item.get("verified"),
            links=[url for links in _PROFILE_LINKS for url in links(item)] if has_links else None,
        )

    def time(self, item: Json) -> str | None:
        return item.get("created_at") or None

    def post(self, item: Json) -> Findings:
        others, originals = list[Person](), list[dict[str, Any]]()
        post, author = self._message(item, others), self._author(item)
        for each in item.get("referenced_tweets") or item.get("referenced_posts") or ():
            role, whole = _REFERENCES.get(each["type"]), self._posts.get(each["id"], each)
            its_author = self._author(whole) or self._implied_author(item, role)
            if role:
                post[role] = reference(each["id"], its_author and f"id:{its_author['id']}")
                others += [self.person(its_author, with_links=False)] if its_author else []
            if role and "text" in whole:
                originals.append(self._message(whole, others) | post[role])
            if role == "repost_of":
                as_repost(post, originals[-1] if "text" in whole else None)
        without_own_parts(post)
        profile = self.person(author) if author else None
        return filled(
            account=profile and profile["account"], profile=profile, posts=[post], originals=originals, others=others
        )

    def _author(self, post: Json) -> Json:
        own = post.get("author") or self._users.get(post.get("author_id"))
        return own or ({"id": post["author_id"]} if post.get("author_id") else None)

    def _implied_author(self, post: Json, role: str | None) -> Json:
        if role == "reply_to" and (user := post.get("in_reply_to_user_id")):
            return post.get("in_reply_to_user") or self._users.get(user) or {"id": user}
        mentions = (post.get("entities") or {}).get("mentions") if role == "repost_of" else None
        return mentions[0] if mentions and "id" in mentions[0] else None

    def _message(self, item: Json, others: list[Person]) -> dict[str, Any]:
        long = item.get("note_tweet") or item.get("note_post") or {}
        entities, counts = long.get("entities") or item.get("entities") or {}, item.get("public_metrics") or {}
        mentioned = [
            self.person(self._users.get(each["id"], each), with_links=False)
            if "id" in each
            else {"account": each["username"]}
            for each in entities.get("mentions") or ()
        ]
        others += mentioned
        links = [
            url
            for each in entities.get("urls") or ()
            if (url := each.get("unwound_url") or each.get("expanded_url") or each.get("url"))
        ]
        return filled(
            id=identifier(item["id"]),
            text=unescape(long.get("text") or item["text"]),
            time=item.get("created_at"),
            language=language(item.get("lang")),
            hashtags=[each["tag"] for each in entities.get("hashtags") or ()],
            views=counts.get("impression_count") or None,  # 0 stands for unknown
            likes=counts.get("like_count"),
            comments=counts.get("reply_count"),
            shares=counts.get("retweet_count", counts.get("repost_count")),
            mentions=[each["account"] for each in mentioned],
            links=[url for url in links if not _names(url, item["id"])],
        )


def language(code: str | None) -> str | None:
    """X marks posts without words by codes such as qme, and has old codes for two languages."""
    return None if not code or (len(code) == 3 and code[0] == "q") else {"in": "id", "iw": "he"}.get(code, code)


def as_repost(post: dict[str, Any], original: dict[str, Any] | None) -> None:
    """Its own text is cut short, and its mentions, links and counts are the original's."""
    links = (original or post).get("links")
    for name in ("mentions", "links", "views", "likes", "comments", "shares", "quote_of"):
        post.pop(name, None)
    shown = {name: original[name] for name in ("text", "hashtags") if name in original} if original else {}
    post |= filled(forwarded=True, forwarded_links=links, **shown)


def without_own_parts(post: dict[str, Any]) -> None:
    """X lists a quote and attached media as links too, and the author whom a reply answers as a mention."""
    if "links" in post:
        own = (post["id"], post.get("quote_of", {}).get("id"))
        post["links"] = [url for url in post["links"] if not _names(url, *own)]
    if "reply_to" in post and "mentions" in post:
        post["mentions"] = [each for each in post["mentions"] if each != post["reply_to"].get("author")]
    if links := post.get("links") or post.get("forwarded_links"):
        post["all_links"] = links


def _names(url: str, *posts: str | None) -> bool:
    return "/status/" in url and (destination(url).message or "") in posts
