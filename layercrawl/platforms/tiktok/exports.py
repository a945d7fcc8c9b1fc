"""Zeeschuimer's captures of TikTok."""

from datetime import UTC, datetime

from layercrawl.links.recognising import urls_in
from layercrawl.parsing.fields import every, filled, getter
from layercrawl.platforms.common.findings import Findings, Json, identifier, reference


def from_capture(data: Json) -> Findings:
    author = (
        data["author"]
        if type(data["author"]) is dict
        else {"uniqueId": data["author"], "nickname": data.get("nickname")}
    )
    name, counts, duet = identifier(author["uniqueId"]), data.get("stats") or {}, getter("duetInfo.duetFromId")(data)
    links = urls_in(data.get("desc") or "")
    profile = filled(
        account=name,
        name=author.get("nickname"),
        bio=author.get("signature"),
        followers=getter("authorStats.followerCount")(data),
        verified=author.get("verified"),
        links=urls_in(author.get("signature") or ""),
    )
    video = filled(
        id=identifier(data["id"]),
        text=data.get("desc"),
        time=datetime.fromtimestamp(int(data["createTime"]), UTC).isoformat(),
        hashtags=every("textExtra[].hashtagName")(data),
        views=counts.get("playCount"),
        likes=counts.get("diggCount"),
        comments=counts.get("commentCount"),
        shares=counts.get("shareCount"),
        advert=data.get("isAd") or None,
        mentions=every("textExtra[].userUniqueId")(data),
        links=links,
        all_links=links,
        duet_of=reference(duet, None) if duet not in (None, "", "0", 0) else None,
    )
    return {"account": name, "profile": profile, "posts": [video]}
