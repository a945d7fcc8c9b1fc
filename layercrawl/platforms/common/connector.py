"""Reads an account part by part and page by page. A platform says how to ask, and what its refusals mean."""

import json
from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar, Literal, TypeVar
from urllib.parse import urlencode

import msgspec

from layercrawl.connectors.base import SEARCH, Connector, Outcome, Page, PlatformSettings, Session, Task
from layercrawl.connectors.coverage import usual_pages
from layercrawl.connectors.exchange import Reply, Request
from layercrawl.connectors.pauses import Paused
from layercrawl.cost import Api
from layercrawl.errors import ConfigError
from layercrawl.parsing.rows import Record
from layercrawl.platforms.common.findings import RULES, UNREADABLE, Json
from layercrawl.platforms.common.replies import DATED, PEOPLE, PROFILE, Replies
from layercrawl.platforms.common.walk import Walk
from layercrawl.secrecy import Secrets
from layercrawl.values import Count, Size

OPTED_OUT = "it has opted out of being collected"
_COUNTS = {"follows": "following", "followers": "followers", "posts": "post_count"}


class SocialSettings(PlatformSettings):
    max_messages: Count | None = None


class ListSettings(SocialSettings):
    max_list: Size = 10_000


class Refused(Exception):
    """This account, or this part of it, is not to be had."""

    def __init__(self, state: Literal["missing", "private", "failed"], reason: str) -> None:
        self.outcome = Outcome(state, reason[:300])


SettingsT = TypeVar("SettingsT", bound=SocialSettings)


def with_query(url: str, parameters: dict[str, Any]) -> str:
    given = {name: value for name, value in parameters.items() if value is not None}
    return f"{url}?{urlencode(given, safe=',:@')}" if given else url


class SocialConnector(Connector[SettingsT]):
    rules = RULES
    first_part = PROFILE
    replies: ClassVar[type[Replies]]
    title: ClassVar[str]
    well_known: ClassVar[str]  # an account to ask about when it is unclear whether the platform is up
    list_page: ClassVar[int] = 100
    posts_page: ClassVar[int] = 100
    lists_have_counts: ClassVar[bool] = False

    @classmethod
    def api(cls, settings: SettingsT) -> Api:
        read = set(getattr(settings, "read", ["posts"]))
        has_lists, posts = (
            bool(read & set(PEOPLE)),
            usual_pages(settings.max_messages, cls.posts_page) * ("posts" in read),
        )
        further = posts + ("reposts" in read) + has_lists  # the profile stands for the list of an account that has none
        daily = getattr(settings, "daily_quota", None)
        if daily and has_lists:  # which have a quota of their own
            daily = min(daily * (further + 1) // further, daily + getattr(settings, "daily_list_quota", 0))
        page, both = cls.list_page if has_lists else None, read >= set(PEOPLE)
        caveat = "`max_items` may end the crawl before this time is up." if hasattr(settings, "max_items") else None
        return Api(settings.requests_per_second, page, further, daily, both, cls.lists_have_counts, caveat)

    @abstractmethod
    async def ask(self, walk: Walk, session: Session) -> Reply:
        """For the next page of the walk's part, through `send`."""

    @abstractmethod
    def check(self, walk: Walk, reply: Reply, content: Json) -> None:
        """Raise Refused or Paused if the platform says no."""

    @abstractmethod
    def next_token(self, walk: Walk, reply: Reply, content: Json) -> Any:
        """None after a part's last page."""

    def cleaned(self, walk: Walk, content: Json) -> Json:
        """What of a reply may be archived."""
        return content

    async def facts(self, walk: Walk, items: list[Json], session: Session) -> dict[str, Any]:
        """What it takes, beside the reply, to read these items of it."""
        return {}

    def learn(self, walk: Walk, profile: Json) -> None:
        """Put into `walk.known` what the further parts need."""

    def gap_at_the_end(self, walk: Walk) -> str | None:
        """Counts and lists always differ a little. A list far below its count has been withheld."""
        count = walk.known.get(_COUNTS.get(walk.part, ""))
        if not isinstance(count, int):
            return None
        if walk.part in PEOPLE and count and not walk.listed:
            return f"hidden, though the profile counts {count:,}"
        return f"the list ends far below the profile's count of {count:,}" if walk.listed < count / 2 - 10 else None

    @cached_property
    def secrets(self) -> Secrets:
        return Secrets(self.settings, self.context.variables)

    @property
    def parts(self) -> list[str]:
        return list(dict.fromkeys(getattr(self.settings, "read", ["posts"])))

    def prepare(self) -> None:
        if self.context.direction == "in" and isinstance(self.settings, ListSettings) and "followers" not in self.parts:
            raise ConfigError("the sampler's `direction: in` needs follower lists. Add `followers` to `read`.")

    async def send(self, request: Request, session: Session) -> Reply:
        reply = await session.http.send(request, self.settings, session.meter, review=self.reviewed)
        return replace(reply, url=self.secrets.scrub(reply.url), body=self.secrets.scrub_reply(reply.body))

    def reviewed(self, reply: Reply) -> Reply:
        """A page that is not the platform's own, as a proxy's or a broken one, is worth another try."""
        if reply.trouble or reply.is_final or self.replies.parse(reply.body) is not None:
            return reply
        return replace(reply, fault=f"a reply that cannot be read (HTTP {reply.status})")

    async def require_sign_of_life(self, walk: Walk, reply: Reply, session: Session) -> None:
        if reply.is_throttled:
            raise Paused(f"{self.title} is throttling (HTTP {reply.status})")
        if (await self.ask(Walk(self.well_known, [PROFILE]), session)).trouble:
            raise Paused(f"{self.title} is out of reach: {reply.trouble}")

    async def fetch(self, task: Task, session: Session) -> Page:
        name, parts = task.accounts[0], [SEARCH] if task.part == SEARCH else [PROFILE, *self.parts]
        walk = msgspec.convert(task.cursor, Walk) if task.cursor else Walk(name, parts)
        part, reply, left_out = walk.part, Reply(""), set[str]()
        scope: dict[str, Any] = {}
        body, outcome = b"", None
        try:
            reply = await self.ask(walk, session)
            if reply.trouble:
                await self.require_sign_of_life(walk, reply, session)
                reply = await self.ask(walk, session)  # a failure stands only right after a success
            if reply.is_throttled:
                await self.require_sign_of_life(walk, reply, session)
            if reply.trouble:
                raise Refused("failed", reply.trouble)
            body, scope = await self._read(walk, reply, left_out, session)
        except Refused as refusal:
            if part == SEARCH:
                raise Paused(f'the search for "{name}" failed: {refusal.outcome.reason}') from None
            outcome = refusal.outcome if part == PROFILE else None
            walk.end_part(refusal.outcome.reason)
            body = reply.body if (reply.status or 0) >= 400 else b""  # anything else may hold what is not to be kept
        outcome = outcome or (None if walk.parts else walk.outcome)
        following = None if outcome else Task(task.accounts, task.part, msgspec.to_builtins(walk))
        scope |= {"left_out": sorted(left_out)} if left_out else {}
        outcomes = {name: outcome} if outcome else {}
        return Page(task, body, outcomes, following, reply.url or None, reply.status, scope, part == PROFILE)

    async def _read(self, walk: Walk, reply: Reply, left_out: set[str], session: Session) -> tuple[bytes, Any]:
        part, content = walk.part, self.replies.parse(reply.body)
        try:
            self.check(walk, reply, content)
            if reply.status != 200:
                raise Refused("failed", f"HTTP {reply.status}")
            token, fit = self.next_token(walk, reply, content), self.cleaned(walk, content)
            if getattr(self.settings, "honour_opt_outs", False):
                fit = self.replies(part, fit, walk.known).without_opt_outs(fit, left_out)
            if part == PROFILE and fit is None:
                raise Refused("private", OPTED_OUT)
            items = (read := self.replies(part, fit, walk.known)).items()
            after = msgspec.structs.replace(walk)
            kept = self._turn_page(after, read, items, token)
            facts = await self.facts(walk, [items[at] for at in kept], session)
            facts |= {"left_out": sorted(left_out)} if left_out else {}
            list(self.replies(part, fit, facts).records(walk.name, kept))  # what is archived must be readable for good
        except (*UNREADABLE, RecursionError):
            raise Refused("failed", f"a reply that layercrawl cannot read; {self.title} may have changed it") from None
        for name in Walk.__struct_fields__:
            setattr(walk, name, getattr(after, name))
        body = reply.body if fit == content else json.dumps(fit).encode()
        return body, {"part": part, "kept": kept, "facts": facts}

    def _turn_page(self, walk: Walk, read: Replies, items: list[Json], token: Any) -> list[int]:
        """Returns the places of the items to keep."""
        kept, before, gap = [at for at, item in enumerate(items) if item is not None], walk.listed, None
        walk.pages, walk.listed = walk.pages + 1, before + len(items)
        walk.empty_pages = 0 if items else walk.empty_pages + 1
        is_over = token is None
        if walk.part == PROFILE:
            person = read.person(items[0])
            walk.known = walk.known | {name: person[name] for name in ("account", *_COUNTS.values()) if name in person}
            self.learn(walk, items[0])
        elif walk.part in DATED:
            dated, limit = [(at, read.time(items[at])) for at in kept], self.settings.max_messages
            kept, walk.coverage, ending = walk.coverage.after(dated, self.context, limit, is_last=is_over)
            is_past_window = bool(self.context.window.since) and walk.coverage.covered_from == self.context.window.since
            if ending and (ending.truncated or is_past_window):
                walk.end_part(ending.reason)
                return kept
        elif walk.listed + (not is_over) > (most := getattr(self.settings, "max_list", 0)):
            kept, gap = [at for at in kept if before + at < most], f"max_list ({most:,}) reached"
        elif not is_over and walk.pages == (1 if self.context.is_trial else self.context.max_pages):
            gap = f"max_pages ({walk.pages}) reached"
        if gap or is_over:
            walk.end_part(gap or self.gap_at_the_end(walk))
        else:
            walk.go_on(token)
        return kept

    @classmethod
    def decode(cls, page: Page) -> Iterator[Record]:
        if page.scope and "kept" in page.scope:
            read = cls.replies(page.scope["part"], cls.replies.parse(page.body), page.scope["facts"])
            yield from read.records(page.task.accounts[0], page.scope["kept"])
