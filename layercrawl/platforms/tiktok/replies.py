"""What the Research API's replies hold. It knows accounts by their names alone."""

from datetime import UTC, datetime

from layercrawl.connectors.base import SEARCH
from layercrawl.links.recognising import urls_in
from layercrawl.parsing.fields import filled
from layercrawl.platforms.common.findings import Findings, Json, Person, identifier, reference
from layercrawl.platforms.common.replies import PROFILE, Replies

_LISTS = {"posts": "videos", SEARCH: "videos", "follows": "user_following", "followers": "user_followers"}


class TikTokReplies(Replies):
    def items(self) -> list[Json]:
        data = self.content["data"]
        if self.part == PROFILE:
            if not data.keys() & {"display_name", "follower_count"}:
                raise KeyError("display_name")
            return [data]
        name = _LISTS.get(self.part, "reposted_videos")
        listed = list(data.get(name) or data.get(f"user_{name}") or ())
        return sorted(listed, key=lambda video: -video["create_time"]) if name == "videos" else listed

    def person(self, item: Json) -> Person:
        return filled(
            account="" if self.part == PROFILE else identifier(item["username"]),
            name=item.get("display_name"),
            bio=item.get("bio_description"),
            followers=item.get("follower_count"),
            following=item.get("following_count"),
            post_count=item.get("video_count"),
            verified=item.get("is_verified"),
            links=[*filter(None, [item.get("bio_url")]), *urls_in(item.get("bio_description") or "")],
        )

    def time(self, item: Json) -> str | None:
        return datetime.fromtimestamp(item["create_time"], UTC).isoformat() if item.get("create_time") else None

    def post(self, item: Json) -> Findings:
        author = identifier(item["username"]) if item.get("username") or self.part == SEARCH else None
        links = urls_in(item.get("video_description") or "")
        named = reference(item.get("id") or item["video_id"], author)
        video = named | filled(
            text=item.get("video_description"),
            time=self.time(item),
            hashtags=item.get("hashtag_names"),
            views=item.get("view_count"),
            likes=item.get("like_count"),
            comments=item.get("comment_count"),
            shares=item.get("share_count"),
            mentions=[identifier(name) for name in item.get("video_mention_list") or () if name],
            links=links,
            all_links=links,
        )
        return (
            {"reposts": [named], "originals": [video]}
            if self.part == "reposts"
            else {"account": author, "posts": [video]}
        )
