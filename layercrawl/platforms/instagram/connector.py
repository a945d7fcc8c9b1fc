"""Fetches professional Instagram accounts through the Graph API's business discovery."""

import re
from typing import Any, ClassVar

from pydantic import Field

from layercrawl.connectors.base import Session
from layercrawl.connectors.exchange import Reply
from layercrawl.links.recognising import destination, urls_in
from layercrawl.parsing.fields import filled, getter, items
from layercrawl.platforms.common.connector import Refused
from layercrawl.platforms.common.findings import Findings, Json, Person, identifier
from layercrawl.platforms.common.graph_api import GraphConnector, GraphSettings
from layercrawl.platforms.common.replies import PROFILE, Replies
from layercrawl.platforms.common.walk import Walk
from layercrawl.platforms.instagram.captions import of_caption

_USER = "id,username,name,biography,website,followers_count,follows_count,media_count"
_MEDIA = "id,caption,timestamp,permalink,media_type,like_count,comments_count"


class InstagramReplies(Replies):
    def items(self) -> list[Json]:
        found = self.content["business_discovery"]
        return [found] if self.part == PROFILE else items("media.data")(found)

    def person(self, item: Json) -> Person:
        return filled(
            account=identifier(item["username"]),  # the API's ids are not those that a browser sees
            name=item.get("name"),
            bio=item.get("biography"),
            followers=item.get("followers_count"),
            following=item.get("follows_count"),
            post_count=item.get("media_count"),
            links=[*filter(None, [item.get("website")]), *urls_in(item.get("biography") or "")],
        )

    def time(self, item: Json) -> str | None:
        return str(item["timestamp"])

    def post(self, item: Json) -> Findings:
        code = identifier(destination(item.get("permalink") or "").message or item["id"])
        counts = filled(likes=item.get("like_count"), comments=item.get("comments_count"))
        return {"posts": [{"id": code, "time": item["timestamp"]} | counts | of_caption(item.get("caption"))]}


class InstagramSettings(GraphSettings):
    user_id: str = Field(pattern=r"^[0-9]+$")  # of the researcher's own professional account


class InstagramConnector(GraphConnector[InstagramSettings]):
    Settings: ClassVar[type[InstagramSettings]] = InstagramSettings
    platform, title, well_known = "instagram", "Instagram", "instagram"
    replies = InstagramReplies
    posts_page = 25

    async def ask(self, walk: Walk, session: Session) -> Reply:
        # Both go into the API's query language, which has no quoting.
        if not re.fullmatch(r"[a-z0-9_.]{1,30}", walk.name):
            raise Refused("missing", "no account can have this name")
        if walk.token and not re.fullmatch(r"[\w=+/-]+", walk.token):
            raise Refused("failed", "a cursor that cannot be sent back")
        after = f".after({walk.token})" if walk.token else ""
        fields = _USER if walk.part == PROFILE else f"media{after}.limit({self.posts_page}){{{_MEDIA}}}"
        query = {"fields": f"business_discovery.username({walk.name}){{{fields}}}"}
        return await self.call([self.settings.user_id], query, session)

    def next_token(self, walk: Walk, reply: Reply, content: Json) -> Any:
        media = getter("business_discovery.media")(content)
        return getter("paging.cursors.after")(media) if getter("data")(media) else None
