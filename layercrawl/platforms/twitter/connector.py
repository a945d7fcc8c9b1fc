"""Fetches X accounts through its API v2, within a budget of items, since X bills for each."""

import re
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Any, ClassVar, Literal

from pydantic import SecretStr

from layercrawl.connectors.base import SEARCH, Session
from layercrawl.connectors.coverage import limit_of
from layercrawl.connectors.exchange import Reply, Request, json_or_none
from layercrawl.connectors.pauses import Paused, Quota
from layercrawl.parsing.fields import getter, items
from layercrawl.platforms.common.connector import ListSettings, Refused, SocialConnector, with_query
from layercrawl.platforms.common.findings import Json
from layercrawl.platforms.common.replies import PEOPLE, PROFILE
from layercrawl.platforms.common.walk import Walk
from layercrawl.platforms.twitter.replies import TwitterReplies
from layercrawl.values import OneOrMore, Size

_USER = {"user.fields": "created_at,description,entities,protected,public_metrics,url,verified"}
_POST = "author_id,created_at,lang,in_reply_to_user_id,referenced_{0}s,entities,public_metrics,note_{0}"
_NAME = r"[a-z0-9_]{1,15}|id:[0-9]+"
ITEMS_PER_POST = 6  # at most: itself, its author, and a parent and a quoted post with theirs
LONGEST_TIMELINE = 3100  # X reaches back about 3,200 posts
SEARCH_REACH = timedelta(days=7)


class TwitterSettings(ListSettings):
    base_url: str = "https://api.x.com"
    bearer_token: SecretStr
    max_items: Size
    read: OneOrMore[Literal["posts", "follows", "followers"]] = ["posts"]
    field_names: Literal["tweet", "post"] = "tweet"


class TwitterConnector(SocialConnector[TwitterSettings]):
    Settings: ClassVar[type[TwitterSettings]] = TwitterSettings
    platform, title, well_known = "twitter", "X", "x"
    replies = TwitterReplies
    can_search = lists_have_counts = True
    list_page = 1000

    @staticmethod
    def seed_id(text: str) -> str:
        name = text.removeprefix("@").lower()
        if text.isdecimal() and len(text) > 15:
            return f"id:{text}"
        if re.fullmatch(_NAME, name):
            return name
        raise ValueError("is no X account. Give its name, its address, or its number as id:783214.")

    async def ask(self, walk: Walk, session: Session) -> Reply:
        budget = Quota("twitter items", self.settings.max_items, None)
        room, user = session.meter.left(budget), walk.known.get("account", walk.name).removeprefix("id:")
        query: dict[str, Any] = _USER.copy()
        if walk.part == PROFILE:
            if not re.fullmatch(_NAME, walk.name):
                raise Refused("missing", "no account can have this name")
            path, cost = f"users/{user}" if user != walk.name else f"users/by/username/{user}", 1
        elif walk.part in PEOPLE:
            cost = max(
                1, min(10 if self.context.is_trial else self.list_page, room, self.settings.max_list - walk.listed)
            )
            path = f"users/{user}/{'following' if walk.part == 'follows' else 'followers'}"
            query |= {"max_results": cost, "pagination_token": walk.token}
        else:
            limit = limit_of(self.context, self.settings.max_messages)
            wanted = 100 if limit is None else limit - walk.coverage.kept
            size = max(10 if walk.part == SEARCH else 5, min(100, wanted, room // ITEMS_PER_POST))
            path, cost = (
                "tweets/search/recent" if walk.part == SEARCH else f"users/{user}/tweets",
                size * ITEMS_PER_POST,
            )
            query |= self._about_posts(walk) | {"max_results": size, "pagination_token": walk.token}
        headers = {"Authorization": f"Bearer {self.settings.bearer_token.get_secret_value()}"}
        url = with_query(f"{self.settings.base_url}/2/{path}", query)
        return await self.send(Request(url, headers=headers, quota=budget, cost=cost, billed=_billed), session)

    def _about_posts(self, walk: Walk) -> dict[str, Any]:
        name, now, window = self.settings.field_names, datetime.now(UTC), self.context.window
        query = {
            f"{name}.fields": _POST.format(name),
            "expansions": f"author_id,referenced_{name}s.id,referenced_{name}s.id.author_id",
        }
        earliest = now - SEARCH_REACH + timedelta(hours=1) if walk.part == SEARCH else datetime(2010, 11, 7, tzinfo=UTC)
        if walk.part == SEARCH and window.until and window.until < earliest:
            raise Refused("failed", "X searches only the last seven days, and the `window` ends before them")
        for parameter, at in (
            ("start_time", window.since),
            ("end_time", window.until and window.until + timedelta(seconds=1)),
        ):
            if at and earliest < at < now - timedelta(minutes=1):
                query[parameter] = f"{at:%Y-%m-%dT%H:%M:%SZ}"
        return query | ({"query": walk.name} if walk.part == SEARCH else {})

    def reviewed(self, reply: Reply) -> Reply:
        if reply.status == 429 and _is_capped(json_or_none(reply.body)):
            return replace(reply, is_final=True, is_throttled=False)
        return super().reviewed(reply)

    def check(self, walk: Walk, reply: Reply, content: Json) -> None:
        if reply.status in (401, 402, 403) or _is_capped(content):
            detail = str(getter("detail")(content) or getter("title")(content))[:200]
            raise Paused(f"X refuses (HTTP {reply.status}: {detail}). Check the `bearer_token` and your credit")
        if reply.status != 200:
            raise Refused(
                "failed", f"HTTP {reply.status}: {getter('errors.message')(content) or getter('detail')(content)}"
            )
        # Beside data, errors are about pinned or quoted posts.
        if "data" not in content and "meta" not in content:
            title = content["errors"][0]["title"]
            if title in ("Not Found Error", "Forbidden"):
                raise Refused("missing", "the account is suspended" if title == "Forbidden" else "no such account")
            raise Refused("private" if title == "Authorization Error" else "failed", title)

    def learn(self, walk: Walk, profile: Json) -> None:
        if profile.get("protected"):
            walk.parts, walk.is_private = walk.parts[:1], True

    def next_token(self, walk: Walk, reply: Reply, content: Json) -> Any:
        return getter("meta.next_token")(content)

    def gap_at_the_end(self, walk: Walk) -> str | None:
        window = self.context.window
        if walk.part == SEARCH:
            has_all = window.since and window.since > datetime.now(UTC) - SEARCH_REACH
            return None if has_all else "X searches only the last seven days"
        if walk.part != "posts":
            return super().gap_at_the_end(walk)
        # A window that lies further back than X reaches looks just like one in which nothing was posted.
        may_be_cut = walk.listed >= LONGEST_TIMELINE or (
            window.until and walk.known.get("post_count", 0) > LONGEST_TIMELINE
        )
        return "X gives only the 3,200 newest posts, so earlier ones may be missing" if may_be_cut else None


def _is_capped(content: Json) -> bool:
    return str(getter("type")(content)).endswith("usage-capped")


def _billed(reply: Reply) -> int | None:
    if reply.status != 200:
        return 0
    if (content := None if reply.fault else json_or_none(reply.body)) is None:
        return None
    return sum(len(items(path)(content)) for path in ("data", "includes.users", "includes.tweets", "includes.posts"))
