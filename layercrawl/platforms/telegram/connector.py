"""Fetches public channels from Telegram's web preview, which needs no login."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar

import msgspec

from layercrawl.connectors.base import Connector, Outcome, Page, PlatformSettings, Session, Task
from layercrawl.connectors.coverage import usual_pages
from layercrawl.connectors.exchange import Reply, Request
from layercrawl.connectors.pauses import Paused
from layercrawl.cost import Api
from layercrawl.links.recognising import destination
from layercrawl.links.telegram import username
from layercrawl.parsing.rows import Record
from layercrawl.platforms.telegram.markup import Card, History, read_page
from layercrawl.platforms.telegram.paging import Cursor, turn_page
from layercrawl.values import Count

WELL_KNOWN_CHANNEL = "telegram"
_NO_HISTORY = {
    "channel": "a channel without a web preview",
    "group": "a group, whose messages are not on the web",
    "bot": "a bot",
    "user": "a user",
}


class TelegramSettings(PlatformSettings):
    base_url: str = "https://t.me"
    max_messages: Count | None = None


@dataclass(frozen=True)
class _Answer:
    reply: Reply
    content: History | Card | None

    @property
    def doubt(self) -> Outcome | None:
        """The outcome to store if the answer stands, where it might also come of throttling or an outage."""
        content, reply = self.content, self.reply
        if isinstance(content, History) and (content.messages if reply.fault else content.is_readable):
            return None
        if reply.trouble:
            return Outcome("failed", reply.trouble)
        if reply.status == 404 or (isinstance(content, Card) and content.kind == "unknown"):
            return Outcome("missing", "nobody holds this name")
        if isinstance(content, Card):
            return Outcome("failed", "the channel's web preview was not served") if content.has_preview else None
        changed = "a page that layercrawl cannot read; Telegram may have changed it"
        return Outcome("failed", changed if reply.status == 200 else f"HTTP {reply.status}")


class TelegramConnector(Connector[TelegramSettings]):
    Settings: ClassVar[type[TelegramSettings]] = TelegramSettings
    rules = Path(__file__).with_name("rules.yaml")
    platform = "telegram"
    first_part = "messages"

    @classmethod
    def api(cls, settings: TelegramSettings) -> Api:
        return Api(settings.requests_per_second, further_calls=usual_pages(settings.max_messages, 20) - 1)

    @staticmethod
    def seed_id(text: str) -> str:
        if number := re.fullmatch(r"(?:id:|-100)?([0-9]+)", text):
            return f"id:{number[1]}"
        if name := username(text):
            return name
        raise ValueError("is no Telegram username, which is a letter followed by letters, digits and _.")

    async def fetch(self, task: Task, session: Session) -> Page:
        name = task.accounts[0]
        if username(name) is None:
            return Page(task, b"", {name: Outcome("private", "no username is known, and the web preview needs one")})
        cursor = msgspec.convert(task.cursor or {}, Cursor)
        answer = await self._ask(name, cursor, session, retry=True)
        if answer.doubt:
            # A ban looks like "no such name". So the answer stands only if it comes again, right after a sign of life.
            await self._require_sign_of_life(name, answer, session)
            # Unless its retries are spent, one hiccup must not turn "missing" into "failed".
            answer = await self._ask(name, cursor, session, retry=not answer.reply.trouble)
        kept, step = self._conclude(answer, cursor)
        return Page(
            task,
            answer.reply.body,
            outcomes={name: step} if isinstance(step, Outcome) else {},
            next=None if isinstance(step, Outcome) else Task(task.accounts, task.part, msgspec.to_builtins(step)),
            url=answer.reply.url,
            status=answer.reply.status,
            scope={"messages": kept},
            is_profile=cursor.before is None,
        )

    def _conclude(self, answer: _Answer, cursor: Cursor) -> tuple[list[int] | None, Cursor | Outcome]:
        """The messages to keep, None if the page is not to be read at all; and what follows."""
        content, is_first = answer.content, cursor.before is None
        if isinstance(content, History) and not answer.doubt:
            if cursor.channel_id and content.profile.get("channel_id") not in (None, cursor.channel_id):
                return None, cursor.cut_short("the name passed to another channel")
            return turn_page(content, cursor, self.context, self.settings.max_messages, answer.reply.fault)
        outcome = answer.doubt or Outcome("private", _NO_HISTORY[content.kind if isinstance(content, Card) else ""])
        if is_first:
            return [] if isinstance(content, Card) else None, outcome
        return None, cursor.cut_short(f"an older page could not be read: {outcome.reason}")

    async def _ask(self, name: str, cursor: Cursor, session: Session, *, retry: bool) -> _Answer:
        reply = await self._get(f"/s/{name}{f'?before={cursor.before}' if cursor.before else ''}", session, retry)
        if reply.status and 300 <= reply.status < 400:  # wherever it points, the card says why there is no preview
            reply = await self._get(f"/{name}", session, retry)
            if reply.status and 300 <= reply.status < 400:  # a reserved name is sent on to the home page
                return _Answer(reply, Card("unknown", {}))
        return _Answer(reply, read_page(reply.body, in_outline=True) if reply.status == 200 else None)

    async def _get(self, path: str, session: Session, retry: bool) -> Reply:
        request = Request(self.settings.base_url + path)
        return await session.http.send(request, self.settings, session.meter, retry=retry, review=_checked_for_its_end)

    async def _require_sign_of_life(self, name: str, doubted: _Answer, session: Session) -> None:
        known = session.fetched[:-3:-1]
        if not known and isinstance(doubted.content, Card) and doubted.content.kind != "unknown":
            return
        others = [] if known else [other for other in session.selected if other != name and username(other)]
        for witness in dict.fromkeys([*known, WELL_KNOWN_CHANNEL, *others]):
            answer = await self._ask(witness, Cursor(), session, retry=False)
            if not answer.doubt and (isinstance(answer.content, History) or not known):
                return
        if isinstance(doubted.content, History):
            raise Paused("Telegram's pages cannot be read; their form may have changed, so look for a newer layercrawl")
        cause = doubted.reply.trouble or "channels that exist are not shown"
        raise Paused(f"Telegram is throttling or out of reach: {cause}")

    @staticmethod
    def decode(page: Page) -> Iterator[Record]:
        if not page.scope or page.scope["messages"] is None or (content := read_page(page.body)) is None:
            return
        kept = set(page.scope["messages"])
        messages = [each for each in content.messages if each["id"] in kept] if isinstance(content, History) else []
        for message in messages:
            # A service message's only link is Telegram's own, to the channel itself.
            found = [] if message["service"] else [*message["text_links"], message["link_preview"], *message["buttons"]]
            links = message["all_links"] = list(dict.fromkeys(filter(None, found)))
            message["mentions"] = [url for url in links if _is_mention(url)]
            message["links"] = [url for url in links if not _is_mention(url)]
            source = message["forwarded_from"]
            message["original"] = source if source and destination(source).message else None
        shown = [url for url in content.profile.get("links", []) if not destination(url).personal]
        yield Record(
            page.task.accounts[0],
            {
                "profile": content.profile | {"links": shown},
                "messages": messages,
                "own_posts": [each for each in messages if not each["forwarded"]],
                "forwards": [each for each in messages if each["forwarded"]],
            },
        )


def _checked_for_its_end(reply: Reply) -> Reply:
    is_cut_off = reply.status == 200 and b"</html>" not in reply.body[-4096:].lower()
    return replace(reply, fault="the reply was cut off") if is_cut_off else reply


def _is_mention(url: str) -> bool:
    link = destination(url)
    return link.platform == "telegram" and link.kind == "account"
