"""Fetches Bluesky accounts, which needs no login, and searches, which does."""

import asyncio
import json
from dataclasses import replace
from functools import cached_property
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import AfterValidator, Field, SecretStr, model_validator

from layercrawl.connectors.base import SEARCH, Session, Unmetered, checked_origin
from layercrawl.connectors.exchange import Reply, Request, json_or_none
from layercrawl.connectors.pauses import Paused
from layercrawl.links.bluesky import valid_name
from layercrawl.parsing.fields import getter
from layercrawl.platforms.bluesky.replies import BlueskyReplies
from layercrawl.platforms.common.connector import ListSettings, Refused, SocialConnector, with_query
from layercrawl.platforms.common.findings import Json
from layercrawl.platforms.common.replies import PROFILE
from layercrawl.platforms.common.walk import Walk
from layercrawl.values import OneOrMore, problems_at

_METHODS = {
    PROFILE: "actor.getProfile",
    "posts": "feed.getAuthorFeed",
    "follows": "graph.getFollows",
    "followers": "graph.getFollowers",
    SEARCH: "feed.searchPosts",
}
_GONE = {"AccountDeactivated": "the account is deactivated", "AccountTakedown": "the account is suspended"}


class BlueskySettings(ListSettings):
    base_url: str = "https://public.api.bsky.app"
    requests_per_second: float = Field(5, gt=0)
    read: OneOrMore[Literal["posts", "follows", "followers"]] = ["posts", "follows"]
    honour_opt_outs: bool = True
    handle: str | None = None
    app_password: SecretStr | None = None
    pds: Annotated[str, AfterValidator(checked_origin)] = "https://bsky.social"

    @model_validator(mode="after")
    def _login_is_whole(self) -> Self:
        if bool(self.handle) != bool(self.app_password):
            raise problems_at({"app_password" if self.handle else "handle": "a login needs this too."})
        return self


class BlueskyConnector(SocialConnector[BlueskySettings]):
    Settings: ClassVar[type[BlueskySettings]] = BlueskySettings
    platform, title, well_known = "bluesky", "Bluesky", "bsky.app"
    replies = BlueskyReplies
    can_search = True
    _tokens: dict[str, str] = {}

    @staticmethod
    def seed_id(text: str) -> str:
        if name := valid_name(text):
            return name
        raise ValueError("is no Bluesky account. Give its whole handle, such as name.bsky.social, or its address.")

    async def ask(self, walk: Walk, session: Session) -> Reply:
        query: dict[str, Any] = {"actor": walk.known.get("account", walk.name)}
        if walk.part == SEARCH:
            since, until = (at and at.isoformat() for at in (self.context.window.since, self.context.window.until))
            query = {"q": walk.name, "sort": "latest", "since": since, "until": until}
        query |= {} if walk.part == PROFILE else {"limit": self.list_page, "cursor": walk.token}
        path = with_query(f"/xrpc/app.bsky.{_METHODS[walk.part]}", query)
        if walk.part != SEARCH or not self.settings.handle:
            return await self.send(Request(self.settings.base_url + path), session)
        token = None
        for _ in range(2):
            token = await self._access_token(token, session)
            reply = await self.send(Request(self.settings.pds + path, headers=_bearer(token)), session)
            if getter("error")(json_or_none(reply.body)) != "ExpiredToken":
                break
        return reply

    def reviewed(self, reply: Reply) -> Reply:
        return super().reviewed(replace(reply, is_final=reply.status == 403 and "searchPosts" in reply.url))

    def check(self, walk: Walk, reply: Reply, content: Json) -> None:
        if walk.part == SEARCH and reply.status in (401, 403):
            raise Refused("failed", "Bluesky wants a login for it. Give the connector a `handle` and an `app_password`")
        if reply.status != 200:
            error, message = content.get("error"), str(content.get("message"))
            if error in _GONE or message.startswith(("Profile not found", "Actor not found")):
                raise Refused("missing", _GONE.get(error, "no such account"))
            raise Refused("failed", f"HTTP {reply.status} {error}: {message}")

    def next_token(self, walk: Walk, reply: Reply, content: Json) -> Any:
        return content.get("cursor") or None

    @cached_property
    def _logging_in(self) -> asyncio.Lock:
        return asyncio.Lock()

    async def _access_token(self, expired: str | None, session: Session) -> str:
        async with self._logging_in:
            if expired and expired == self._tokens.get("accessJwt"):
                self._tokens = await self._session("refreshSession", _bearer(self._tokens["refreshJwt"]), None, session)
            if not self._tokens:
                password = (self.settings.app_password or SecretStr("")).get_secret_value()
                login = json.dumps({"identifier": (self.settings.handle or "").lstrip("@"), "password": password})
                headers = {"Content-Type": "application/json"}
                self._tokens = await self._session("createSession", headers, login.encode(), session)
            if not self._tokens:
                raise Paused(f"{self.settings.pds} gives no login. Check `handle`, `app_password` and `pds`")
            return self._tokens["accessJwt"]

    async def _session(
        self, method: str, headers: dict[str, str], body: bytes | None, session: Session
    ) -> dict[str, str]:
        request = Request(f"{self.settings.pds}/xrpc/com.atproto.server.{method}", "POST", headers, body)
        granted = json_or_none((await session.http.send(request, self.settings, Unmetered())).body)
        tokens = {name: getter(name)(granted) for name in ("accessJwt", "refreshJwt")}
        for token in filter(None, tokens.values()):
            self.secrets.add(token)
        return tokens if all(tokens.values()) else {}


def _bearer(token: str) -> dict[str, str]:
    return {"Authorization": f"Bearer {token}"}
