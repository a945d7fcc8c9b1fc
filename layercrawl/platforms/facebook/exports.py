"""The tables of CrowdTangle and of Meta's Content Library, for Facebook and for Instagram."""

import re
from datetime import UTC, datetime, tzinfo
from zoneinfo import ZoneInfo

from layercrawl.errors import ConfigError
from layercrawl.links.recognising import destination, urls_in
from layercrawl.parsing.fields import filled
from layercrawl.platforms.common.exports import Hints
from layercrawl.platforms.common.findings import Findings, hashtags_in, identifier, numbered, reference
from layercrawl.platforms.instagram.captions import of_caption
from layercrawl.values import parse_time

Row = dict[str, str]  # without its empty cells
CROWDTANGLE = {"post_created", "url", "user_name"}
CONTENT_LIBRARY = {"id", "creation_time", "post_owner.id"}
LIBRARY_COLUMNS = {
    *CONTENT_LIBRARY,
    *("text", "lang", "mcl_url", "shared_post_id", "link_attachment.link", "post_owner.name", "post_owner.username"),
    *("surface.id", "surface.name", "surface.username", "surface.type"),
    *("statistics.views", "statistics.like_count", "statistics.comment_count", "statistics.share_count"),
}
_OWN_MEDIA = ("Photo", "Native Video", "Live Video", "Album")


def from_crowdtangle(row: Row, hints: Hints) -> Findings:
    link = destination(row["url"])
    about = {"bio": row.get("page_description"), "followers": _count(row.get("followers_at_posting"))}
    post = filled(
        id=identifier(link.message),
        url=row["url"],
        time=_local_time(row["post_created"], hints.timezone),
        likes=_count(row.get("likes")),
        comments=_count(row.get("comments")),
        shares=_count(row.get("shares")),
        views=_count(row.get("views") or row.get("post_views")) or None,  # 0 for all but videos
    )
    if link.platform == "instagram":
        profile = filled(account=identifier(row["user_name"]), name=row.get("account"), **about)
        return {"account": profile["account"], "profile": profile, "posts": [post | of_caption(row.get("description"))]}
    if "group_name" in row:
        profile = filled(account=identifier(link.account), name=row["group_name"], **about)
    else:
        profile = numbered(row["facebook_id"], row.get("user_name"), name=row.get("page_name"), **about)
    attached = row.get("final_link") or row.get("link") or ""
    is_own = destination(attached).platform == "facebook" and row.get("type", "").startswith(_OWN_MEDIA)
    # CrowdTangle writes a short link, ":=:" and where that leads.
    text = re.sub(r"\S+:=:", "", row.get("message", ""))
    return {
        "account": profile["account"],
        "profile": profile,
        "posts": [post | _of_text(text, "" if is_own else attached)],
    }


def from_content_library(row: Row) -> Findings:
    """Its ids are the Library's own, so they get a name space of their own."""
    owner, surface = (
        filled(account=row.get(f"{role}.username") or f"mcl:{row[f'{role}.id']}", name=row.get(f"{role}.name"))
        for role in ("post_owner", "surface" if "surface.id" in row else "post_owner")
    )
    is_elsewhere = row.get("surface.id", row["post_owner.id"]) != row["post_owner.id"]
    post = _of_text(row.get("text", ""), row.get("link_attachment.link", "")) | filled(
        id=f"mcl:{row['id']}",
        url=row.get("mcl_url"),
        time=parse_time(row["creation_time"].removesuffix(" UTC")).isoformat(),
        language=row.get("lang"),
        views=_count(row.get("statistics.views")),
        likes=_count(row.get("statistics.like_count")),
        comments=_count(row.get("statistics.comment_count")),
        shares=_count(row.get("statistics.share_count")),
        posted_in=surface["account"] if is_elsewhere else None,
        repost_of=reference(f"mcl:{row['shared_post_id']}", None) if "shared_post_id" in row else None,
    )
    return {"account": owner["account"], "profile": owner, "posts": [post], "others": [surface] * is_elsewhere}


def _of_text(text: str, attached: str) -> dict[str, object]:
    links = list(dict.fromkeys(filter(None, [*urls_in(text), attached])))
    return filled(text=text, hashtags=hashtags_in(text), links=links, all_links=links)


def _count(cell: str | None) -> int | None:
    """Counts are whole, so a point or a comma before three digits parts thousands."""
    digits = re.sub(r"[.,\s'](?=[0-9]{3}(?![0-9]))|\.0$", "", cell or "")
    return int(digits) if digits.isdecimal() else None


def _local_time(cell: str, zone: str | None) -> str:
    stamp, abbreviation = cell[:19], cell[19:].strip()
    if abbreviation in ("UTC", "GMT"):
        named: tzinfo = UTC
    elif zone:
        named = ZoneInfo(zone)
    else:
        datetime.fromisoformat(stamp)
        raise ConfigError(
            f'its times, such as "{cell}", are in the zone of whoever exported it, and abbreviations are ambiguous. '
            "Name the zone, as in --timezone America/Sao_Paulo (in a connector: `timezone`)."
        )
    # The hour that comes twice in autumn is told by its abbreviation.
    readings = [datetime.fromisoformat(stamp).replace(tzinfo=named, fold=fold) for fold in (0, 1)]
    return next((at for at in readings if at.tzname() == abbreviation), readings[0]).astimezone(UTC).isoformat()
