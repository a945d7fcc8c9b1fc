"""Fetches Facebook Pages through the Graph API."""

from typing import Any, ClassVar

from layercrawl.connectors.base import Session
from layercrawl.connectors.exchange import Reply
from layercrawl.links.recognising import destination, urls_in
from layercrawl.parsing.fields import filled, getter, items
from layercrawl.platforms.common.connector import Refused
from layercrawl.platforms.common.findings import Findings, Json, Person, hashtags_in, identifier, numbered
from layercrawl.platforms.common.graph_api import GraphConnector, GraphSettings
from layercrawl.platforms.common.replies import PROFILE, Replies
from layercrawl.platforms.common.walk import Walk

_PAGE = "id,name,username,about,category,link,website,fan_count,verification_status"
_POST = "id,message,message_tags,created_time,permalink_url,shares,attachments{type,url,unshimmed_url}"


class FacebookReplies(Replies):
    def items(self) -> list[Json]:
        return [self.content] if self.part == PROFILE else list(self.content["data"])

    def person(self, item: Json) -> Person:
        status = item.get("verification_status")
        return numbered(
            item["id"],
            item.get("username"),
            name=item["name"],
            bio=item.get("about"),
            followers=item.get("fan_count"),
            type=item.get("category"),
            verified=status and status != "not_verified",
            links=[*(item.get("website") or "").replace(",", " ").split(), *urls_in(item.get("about") or "")],
        ) | {"id": identifier(item["id"])}

    def time(self, item: Json) -> str | None:
        return str(item["created_time"])

    def post(self, item: Json) -> Findings:
        text = item.get("message")
        attached = [each for each in items("attachments.data")(item) if not _is_own_media(each.get("type") or "")]
        urls = [*urls_in(text or ""), *(each.get("unshimmed_url") or each.get("url") for each in attached)]
        tags = [each for each in item.get("message_tags") or () if each.get("type") in ("page", "user", "group")]
        people = [
            {"account": f"{'group' if tag['type'] == 'group' else 'id'}:{tag['id']}", "name": tag.get("name")}
            for tag in tags
        ]
        number = identifier(item["id"]).rpartition("_")[2]
        links = [url for url in dict.fromkeys(urls) if url and destination(url).message != number]
        post = filled(
            id=number,
            text=text,
            time=item["created_time"],
            url=item.get("permalink_url"),
            hashtags=hashtags_in(text),
            shares=getter("shares.count")(item),
            mentions=[each["account"] for each in people],
            links=links,
            all_links=links,
        )
        return {"posts": [post], "others": people}


def _is_own_media(kind: str) -> bool:
    return (
        kind.startswith(("photo", "album", "video", "cover_photo", "profile_media", "animated_image"))
        and "share" not in kind
    )


class FacebookConnector(GraphConnector[GraphSettings]):
    Settings: ClassVar[type[GraphSettings]] = GraphSettings
    platform, title, well_known = "facebook", "Facebook", "id:20531316728"
    replies = FacebookReplies

    @staticmethod
    def seed_id(text: str) -> str:
        return f"id:{text}" if text.isdecimal() else text

    async def ask(self, walk: Walk, session: Session) -> Reply:
        page = walk.known.get("account", walk.name).removeprefix("id:")
        if ":" in page or page == "me":
            raise Refused("private", "it is no Page, and the API shows only those")
        if walk.part == PROFILE:
            return await self.call([page], {"fields": _PAGE}, session)
        until = self.context.window.until
        query = {"fields": _POST, "limit": 100, "after": walk.token, "until": until and int(until.timestamp()) + 1}
        return await self.call([page, "posts"], query, session)

    def next_token(self, walk: Walk, reply: Reply, content: Json) -> Any:
        return content["paging"]["cursors"]["after"] if getter("paging.next")(content) else None
