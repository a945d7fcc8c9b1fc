"""Fetches TikTok accounts through the Research API."""

import json
import re
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from functools import cached_property
from hashlib import sha256
from typing import Any, ClassVar, Literal

from pydantic import SecretStr

from layercrawl.connectors.base import SEARCH, Session
from layercrawl.connectors.exchange import Reply, Request, json_or_none
from layercrawl.connectors.pauses import Paused, Quota
from layercrawl.connectors.tables.auth import Auth, Tokens
from layercrawl.parsing.fields import getter
from layercrawl.platforms.common.connector import ListSettings, Refused, SocialConnector, with_query
from layercrawl.platforms.common.findings import Json
from layercrawl.platforms.common.replies import DATED, PEOPLE, PROFILE
from layercrawl.platforms.common.walk import Walk
from layercrawl.platforms.tiktok.replies import TikTokReplies
from layercrawl.values import OneOrMore, Size

_VIDEO = (
    "id,username,create_time,video_description,hashtag_names,video_mention_list,"
    "view_count,like_count,comment_count,share_count"
)
_CALLS = {
    PROFILE: (
        "user/info",
        "display_name,bio_description,bio_url,is_verified,follower_count,following_count,video_count",
    ),
    "follows": ("user/following", None),
    "followers": ("user/followers", None),
    "reposts": ("user/reposted_videos", _VIDEO),
    "posts": ("video/query", _VIDEO),
    SEARCH: ("video/query", _VIDEO),
}
MOST_DAYS = 30  # in one query
DAYS_WITHOUT_WINDOW = 90
_PASSING = re.compile(r"Invalid count or cursor|Search Id \S+ is invalid", re.IGNORECASE)  # given for valid requests
_WITHHELD = re.compile(r"is private|information cannot be returned|cannot return this user", re.IGNORECASE)


class TikTokSettings(ListSettings):
    base_url: str = "https://open.tiktokapis.com"
    client_key: SecretStr
    client_secret: SecretStr
    read: OneOrMore[Literal["posts", "reposts", "follows", "followers"]] = ["posts", "reposts", "follows"]
    daily_quota: Size = 1000
    daily_list_quota: Size = 20_000


class TikTokConnector(SocialConnector[TikTokSettings]):
    Settings: ClassVar[type[TikTokSettings]] = TikTokSettings
    platform, title, well_known = "tiktok", "TikTok", "tiktok"
    replies = TikTokReplies
    can_search = True

    @cached_property
    def _tokens(self) -> Tokens:
        login = {"client_id": self.settings.client_key.get_secret_value(), "client_secret": self.settings.client_secret}
        token_url = f"{self.settings.base_url}/v2/oauth/token/"
        auth = Auth.model_validate({"type": "oauth", "token_url": token_url, "id_field": "client_key", **login})
        return Tokens(auth, "TikTok", "`client_key` and `client_secret`")

    def _quota(self, part: str) -> Quota:
        name = f"tiktok {sha256(self.settings.client_key.get_secret_value().encode()).hexdigest()[:8]}"
        if part in PEOPLE:
            return Quota(f"{name} lists", self.settings.daily_list_quota, "UTC")
        return Quota(name, self.settings.daily_quota, "UTC")

    async def ask(self, walk: Walk, session: Session) -> Reply:
        if walk.part in DATED and walk.token is None:
            today, window = datetime.now(UTC).date(), self.context.window
            last = min(today, window.until.date()) if window.until else today
            first = window.since.date() if window.since else last - timedelta(days=DAYS_WITHOUT_WINDOW - 1)
            walk.token = {"first": str(min(first, last)), "last": str(last), "days": MOST_DAYS}
        reply = await self._call(walk, session)
        if walk.part in DATED and _PASSING.search(_error(reply)[1]) and walk.token["days"] > MOST_DAYS // 4:
            walk.token = {name: walk.token[name] for name in ("first", "last")} | {"days": walk.token["days"] // 4}
            reply = await self._call(walk, session)
        return reply

    async def _call(self, walk: Walk, session: Session) -> Reply:
        path, fields = _CALLS[walk.part]
        url, token = with_query(f"{self.settings.base_url}/v2/research/{path}/", {"fields": fields}), None
        for _ in range(2):
            token = await self._tokens.current(self.settings, session, token)
            self.secrets.add(token)
            headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
            body = json.dumps(_body(walk)).encode()
            reply = await self.send(Request(url, "POST", headers, body, self._quota(walk.part)), session)
            if _error(reply)[0] != "access_token_invalid":
                break
        return reply

    def reviewed(self, reply: Reply) -> Reply:
        code, message = _error(reply)
        if code == "daily_quota_limit_exceeded" or _WITHHELD.search(message) or "cannot find the user" in message:
            return replace(reply, is_final=True, is_throttled=False)
        if _PASSING.search(message) or code == "internal_error":
            return replace(reply, fault=f"{code}: {message}"[:200])
        return super().reviewed(replace(reply, is_throttled=reply.is_throttled or code == "rate_limit_exceeded"))

    def check(self, walk: Walk, reply: Reply, content: Json) -> None:
        code, message = _error(reply)
        if code == "daily_quota_limit_exceeded":
            raise self._quota(walk.part).spent("TikTok says that the day's quota is spent")
        if "cannot find the user" in message:
            raise Refused("missing", "no such account")
        if _WITHHELD.search(message):
            raise Refused("private", "TikTok withholds it")
        if code == "access_token_invalid" or code.startswith("scope_"):
            raise Paused(f"TikTok refuses this client ({code}). Check its access to the Research API")
        if content["error"]["code"] != "ok":
            raise Refused("failed", f"{code}: {message}")

    def next_token(self, walk: Walk, reply: Reply, content: Json) -> Any:
        data = content.get("data") or {}
        if walk.part not in DATED:
            return data["cursor"] if data.get("has_more") else None
        span = {name: walk.token[name] for name in ("first", "last", "days")}
        if data.get("has_more"):
            return span | {"cursor": data["cursor"], "search_id": data.get("search_id")}
        start = _start(span)
        walk.empty_pages = 0  # months without a video are no loop
        return span | {"last": str(start - timedelta(days=1))} if str(start) > span["first"] else None

    def gap_at_the_end(self, walk: Walk) -> str | None:
        if walk.part not in DATED:
            return super().gap_at_the_end(walk)
        has_all = self.context.window.since or walk.listed >= walk.known.get("post_count", float("inf"))
        return None if has_all else f"without a `window`, only the last {DAYS_WITHOUT_WINDOW} days are read"


def _start(span: dict[str, Any]) -> date:
    return max(date.fromisoformat(span["first"]), date.fromisoformat(span["last"]) - timedelta(days=span["days"] - 1))


def _body(walk: Walk) -> dict[str, Any]:
    if walk.part not in DATED:
        paging = {"max_count": 100} | ({} if walk.token is None else {"cursor": walk.token})
        return {"username": walk.name} | ({} if walk.part == PROFILE else paging)
    is_hashtag = walk.part == SEARCH and re.fullmatch(r"#\w+", walk.name)
    field = "hashtag_name" if is_hashtag else "keyword" if walk.part == SEARCH else "username"
    condition = {"operation": "EQ", "field_name": field, "field_values": [walk.name[1:] if is_hashtag else walk.name]}
    dates = {"start_date": f"{_start(walk.token):%Y%m%d}", "end_date": walk.token["last"].replace("-", "")}
    paging = {name: walk.token[name] for name in ("cursor", "search_id") if name in walk.token}
    return {"query": {"and": [condition]}, "max_count": 100, **dates, **paging}


def _error(reply: Reply) -> tuple[str, str]:
    content = json_or_none(reply.body)
    return str(getter("error.code")(content) or ""), str(getter("error.message")(content) or "")
