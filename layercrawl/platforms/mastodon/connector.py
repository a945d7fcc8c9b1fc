"""Fetches Mastodon accounts, each from its own instance."""

import re
from typing import Any, ClassVar, Literal
from urllib.parse import quote, urlsplit

from pydantic import Field, SecretStr

from layercrawl.connectors.addresses import origin
from layercrawl.connectors.base import SEARCH, Session
from layercrawl.connectors.exchange import Reply, json_or_none
from layercrawl.errors import ConfigError
from layercrawl.parsing.fields import getter, items
from layercrawl.platforms.common.connector import ListSettings, Refused, with_query
from layercrawl.platforms.common.findings import UNREADABLE, Json, identifier
from layercrawl.platforms.common.hosts import HostsConnector, HostSettings
from layercrawl.platforms.common.replies import DATED, PROFILE
from layercrawl.platforms.common.walk import Walk
from layercrawl.platforms.mastodon.replies import MastodonReplies
from layercrawl.values import OneOrMore

_LISTS = {"posts": "statuses", "follows": "following", "followers": "followers"}
_ACCOUNT = r"([\w.-]{1,100})@([\w.-]{1,253}(?::[0-9]+)?)"


class MastodonSettings(HostSettings, ListSettings):
    requests_per_second: float = Field(0.33, gt=0)  # instances allow 300 further pages in 15 minutes
    read: OneOrMore[Literal["posts", "parents", "follows", "followers"]] = ["posts", "parents", "follows"]
    unlisted: bool = False
    tokens: dict[str, SecretStr] = {}
    search_on: str = "mastodon.social"


class MastodonConnector(HostsConnector[MastodonSettings]):
    Settings: ClassVar[type[MastodonSettings]] = MastodonSettings
    platform = "mastodon"
    title = "the instance"
    replies = MastodonReplies
    can_search = lists_have_counts = True
    list_page, posts_page = 80, 40

    @staticmethod
    def seed_id(text: str) -> str:
        name = re.sub(r"(?:https?://)?([^/@]+)/(?:@|users/)([^/?@]+)(?:[/?].*)?$", r"\2@\1", text).removeprefix("@")
        if re.fullmatch(_ACCOUNT, name):
            return name.lower()
        raise ValueError("is no Mastodon account. Give it with its instance, such as name@mastodon.social.")

    @staticmethod
    def host_of(account: str) -> str:
        return account.rpartition("@")[2]

    @property
    def parts(self) -> list[str]:
        return [part for part in super().parts if part in _LISTS]

    def prepare(self) -> None:
        super().prepare()
        if words := [query for query in self.context.queries if not re.fullmatch(r"#\w+", query)]:
            raise ConfigError(f'Mastodon is searched by hashtag only, and "{words[0]}" is none.')

    def headers_for(self, url: str) -> dict[str, str]:
        tokens = [token for host, token in self.settings.tokens.items() if origin(self.address(host)) == origin(url)]
        return {"Authorization": f"Bearer {tokens[0].get_secret_value()}"} if tokens else {}

    def reviewed(self, reply: Reply) -> Reply:
        return super().reviewed(reply) if reply.status == 200 and "/api/" in reply.url else reply

    async def ask(self, walk: Walk, session: Session) -> Reply:
        if walk.part == PROFILE:
            return await self._look_up(walk, session)
        if walk.part == SEARCH:
            walk.known = {"home": self.address(self.settings.search_on), "domain": self.settings.search_on}
            path = f"/api/v1/timelines/tag/{quote(walk.name[1:])}?limit={self.posts_page}"
        else:
            size = self.posts_page if walk.part == "posts" else self.list_page
            path = f"/api/v1/accounts/{quote(walk.known['id'], safe='')}/{_LISTS[walk.part]}?limit={size}"
        return await self.get(walk.known["home"] + (walk.token or path), session)

    async def _look_up(self, walk: Walk, session: Session) -> Reply:
        if not re.fullmatch(_ACCOUNT, walk.name):
            raise Refused("failed", "this name has no instance")
        name, domain = walk.name, self.host_of(walk.name)
        home = self.address(domain)
        if not self.settings.base_url:
            reply, subject, actor = await self._finger(name, session)
            if reply.trouble and reply.status in (None, 429):
                return reply
            if reply.status == 410:
                raise Refused("missing", "the account is suspended")
            if actor:
                home = urlsplit(actor)._replace(path="", query="", fragment="").geturl()
                # Any server can claim a name elsewhere, so that name's own domain has to agree.
                if subject and subject != name and (await self._finger(subject, session))[2] == actor:
                    name = subject
        walk.known = {"home": home, "domain": self.host_of(name)} | ({"main": name} if name != walk.name else {})
        return await self.get(with_query(f"{home}/api/v1/accounts/lookup", {"acct": name}), session)

    async def _finger(self, name: str, session: Session) -> tuple[Reply, str | None, str | None]:
        """Where an account really lives: its proper name, and its address."""
        url = with_query(f"{self.address(self.host_of(name))}/.well-known/webfinger", {"resource": f"acct:{name}"})
        reply = await self.get(url, session)
        content = json_or_none(reply.body) if reply.status == 200 else None
        subject = str(getter("subject")(content)).removeprefix("acct:").lower()
        own = [str(getter("href")(link)) for link in items("links")(content) if getter("rel")(link) == "self"]
        return reply, subject if re.fullmatch(_ACCOUNT, subject) else None, next(filter(origin, own), None)

    def check(self, walk: Walk, reply: Reply, content: Json) -> None:
        if reply.status in (401, 403, 422):
            raise Refused("private", f"its instance admits no such request (HTTP {reply.status}); see `tokens`")
        if reply.status == 410 or (walk.part == PROFILE and getter("suspended")(content)):
            raise Refused("missing", "the account is suspended")
        if reply.status == 404:
            raise (
                Refused("missing", "no such account")
                if content
                else Refused("failed", "no Mastodon API knows it (HTTP 404)")
            )

    def learn(self, walk: Walk, profile: Json) -> None:
        walk.known |= {"id": identifier(profile["id"])}
        if self.settings.base_url and "@" in profile["acct"]:  # then bare names are that instance's, not this account's
            walk.known |= {"domain": urlsplit(self.settings.base_url).netloc}
            walk.note_gap("read from another instance than its own, which has only a part")
        for part in ("follows", "followers") if profile.get("hide_collections") else ():
            if part in walk.parts:
                walk.parts, walk.gaps = [each for each in walk.parts if each != part], [*walk.gaps, f"{part}: hidden"]

    def cleaned(self, walk: Walk, content: Json) -> Json:
        if walk.part not in DATED or type(content) is not list:
            return content
        return [status if self._is_public(status) else None for status in content]

    def _is_public(self, status: Json) -> bool:
        allowed = ("public", "unlisted") if self.settings.unlisted else ("public",)
        inner = (status.get("reblog"), getter("quote.quoted_status")(status))
        return status["visibility"] in allowed and not any(
            getter("visibility")(each) in ("private", "direct") for each in inner
        )

    def next_token(self, walk: Walk, reply: Reply, content: Json) -> Any:
        if not (reply.next_link and content) or walk.part == PROFILE:
            return None
        if origin(reply.next_link) not in (origin(reply.url), origin(self.request(reply.url).url)):
            walk.note_gap("the next page is on another host")
            return None
        link = urlsplit(reply.next_link)
        return re.sub(r"(?<=[?&])access_token=[^&]*&?", "", f"{link.path}?{link.query}")

    async def facts(self, walk: Walk, items: list[Json], session: Session) -> dict[str, Any]:
        """A reply names its parent only by a local id."""
        facts: dict[str, Any] = {name: walk.known[name] for name in ("domain", "main") if name in walk.known}
        if walk.part not in DATED:
            return facts
        read, parents = MastodonReplies(walk.part, None, facts), dict[str, Any]()
        on_the_page = {each["id"]: each for each in items if not each.get("reblog")}
        for parent in dict.fromkeys(filter(None, (each.get("in_reply_to_id") for each in items))):
            status: Json = on_the_page.get(parent)
            if status is None and "parents" in self.settings.read:
                reply = await self.get(f"{walk.known['home']}/api/v1/statuses/{quote(parent, safe='')}", session)
                status = json_or_none(reply.body) if reply.status == 200 else None
            try:
                is_out = self.settings.honour_opt_outs and read.opted_out(status or {})
                parents[parent] = (
                    None if is_out or status["visibility"] in ("private", "direct") else read.named(status)
                )
            except UNREADABLE:  # then the reply leads to the account that it names
                continue
        return facts | {"parents": parents}
