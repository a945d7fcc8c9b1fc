"""Fetches YouTube channels: through the Data API if there is a key, else from feeds."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import ClassVar

from layercrawl import cost
from layercrawl.connectors.base import TRACE, Connector, Context, Page, Session, Task
from layercrawl.connectors.coverage import usual_pages
from layercrawl.links.recognising import destination
from layercrawl.links.youtube import is_channel_id
from layercrawl.parsing.rows import Record
from layercrawl.platforms.youtube import records
from layercrawl.platforms.youtube.api import PER_CALL, Api
from layercrawl.platforms.youtube.feeds import Feeds
from layercrawl.platforms.youtube.settings import WEBSITE, YouTubeSettings


class YouTubeConnector(Connector[YouTubeSettings]):
    Settings: ClassVar[type[YouTubeSettings]] = YouTubeSettings
    rules = Path(__file__).with_name("rules.yaml")
    platform = "youtube"

    def __init__(self, settings: YouTubeSettings, context: Context) -> None:
        super().__init__(settings, context)
        self.accounts_per_task = self.messages_per_trace = PER_CALL if settings.api_key else 1

    @classmethod
    def api(cls, settings: YouTubeSettings) -> cost.Api:
        if not settings.api_key:
            return cost.Api(settings.requests_per_second, further_calls=1)
        lists = len({"uploads", "statistics"}.intersection(settings.read)) * usual_pages(
            settings.max_messages, PER_CALL
        )
        return cost.Api(
            settings.requests_per_second, PER_CALL, lists + ("featured" in settings.read), settings.daily_quota
        )

    @staticmethod
    def seed_id(text: str) -> str:
        if is_channel_id(text):
            return text
        path = text.replace(":", "/", 1) if text.startswith(("user:", "c:")) else f"@{text.removeprefix('@')}"
        if " " not in text and (name := destination(f"{WEBSITE}/{path}").account):
            return name
        raise ValueError("is no YouTube channel. Give its @handle, its UC... id or its address.")

    @property
    def first_part(self) -> str:
        return "channel" if self.settings.api_key else "feed"

    @property
    def label(self) -> str:
        return f"{self.settings.type} {'api' if self.settings.api_key else 'feed'}"

    @cached_property
    def _route(self) -> Api | Feeds:
        key = self.settings.api_key
        return Api(self.settings, self.context, key.get_secret_value()) if key else Feeds(self.settings, self.context)

    async def fetch(self, task: Task, session: Session) -> Page:
        if task.part == TRACE:
            return await self._route.trace(task, session)
        is_same_route = task.part == self.first_part  # a key may have come or gone since the account was begun
        return await self._route.fetch(task if is_same_route else Task(task.accounts, self.first_part), session)

    @staticmethod
    def decode(page: Page) -> Iterator[Record]:
        return records.decode(page)
