"""Zeeschuimer's captures of Instagram: whole items, a grid's partial ones, and those of the old site."""

from datetime import UTC, datetime

from layercrawl.parsing.fields import every, filled, getter
from layercrawl.platforms.common.findings import Findings, Json, identifier
from layercrawl.platforms.instagram.captions import of_caption


def from_capture(data: Json) -> Findings:
    author = (data.get("owner") or {}) | filled(**(data.get("user") or {}))
    name, at = identifier(author["username"]), data.get("taken_at") or data.get("taken_at_timestamp")
    captions = [*every("caption.text")(data), *every("edge_media_to_caption.edges[].node.text")(data)]
    is_advert = data.get("product_type") == "ad" or (data.get("link") or "").startswith(
        "https://www.facebook.com/ads/ig_redirect"
    )
    post = of_caption(captions[0] if captions else None) | filled(
        id=identifier(data.get("code") or data["shortcode"]),
        time=at and datetime.fromtimestamp(int(at), UTC).isoformat(),
        likes=None if data.get("like_and_view_counts_disabled") else data.get("like_count"),
        comments=data.get("comment_count"),
        advert=is_advert or None,
        coauthors=every("coauthor_producers[].username")(data),
        tagged=every("usertags.in[].user.username")(data)
        + every("edge_media_to_tagged_user.edges[].node.user.username")(data),
    )
    profile = filled(account=name, name=author.get("full_name"), verified=getter("is_verified")(author))
    return {"account": name, "profile": profile, "posts": [post]}
