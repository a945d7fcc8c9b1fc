"""twarc2's files, raw or flattened, and Zeeschuimer's captures of X."""

import re
from datetime import datetime
from html import unescape
from typing import Any

from layercrawl.parsing.fields import every, filled, getter
from layercrawl.platforms.common.exports import Unwanted
from layercrawl.platforms.common.findings import Findings, Json, Person, identifier, numbered, reference
from layercrawl.platforms.common.replies import PROFILE
from layercrawl.platforms.twitter.replies import TwitterReplies, as_repost, language, without_own_parts

_FOLLOW_LIST = re.compile(r"/2/users/([0-9]+)/(following|followers)\b")


def is_twarc(line: Json) -> bool:
    return "__twarc" in line or ("id" in line and bool(line.keys() & {"author_id", "username"})) or "includes" in line


def twarc_items(line: Json) -> list[Json]:
    """A raw line is a whole reply."""
    if "data" in line:
        return line["data"] if type(line["data"]) is list else [line["data"]]
    return [line] if "id" in line or not line.keys() & {"errors", "meta"} else []


def from_twarc(item: Json, read: TwitterReplies) -> Findings:
    if "text" in item:
        return read.post(item)
    if "username" not in item:
        raise Unwanted("neither a post nor an account")
    if listed := _FOLLOW_LIST.search(getter("__twarc.url")(read.content) or ""):
        person, side = read.person(item, with_links=False), "follows" if listed[2] == "following" else "followers"
        return {"account": f"id:{listed[1]}", side: [person["account"]], "others": [person]}
    return {"account": (person := read.person(item))["account"], PROFILE: person}


def from_capture(data: Json) -> Findings:
    others = list[Person]()
    post, author = _captured(data, others)
    originals, legacy = [], _unwrapped(data)["legacy"]
    inner = {
        "repost_of": getter("legacy.retweeted_status_result.result")(_unwrapped(data)),
        "quote_of": getter("quoted_status_result.result")(_unwrapped(data)),
    }
    for role, each in inner.items():
        if each and "legacy" in _unwrapped(each):
            original, its_author = _captured(each, others)
            post[role] = reference(original["id"], its_author["account"])
            originals.append(original | post[role])
            others.append(its_author)
    if "quote_of" not in post and legacy.get("quoted_status_id_str"):
        post["quote_of"] = reference(legacy["quoted_status_id_str"], None)
    if parent := legacy.get("in_reply_to_status_id_str"):
        name, number = legacy.get("in_reply_to_screen_name"), legacy.get("in_reply_to_user_id_str")
        others += [numbered(number, name)] if number else []
        post["reply_to"] = reference(parent, f"id:{number}" if number else name)
    if "repost_of" in post:
        as_repost(post, originals[0])
    without_own_parts(post)
    return filled(account=author["account"], profile=author, posts=[post], originals=originals, others=others)


def _unwrapped(data: Json) -> Json:
    return data.get("tweet") or data


def _captured(data: Json, others: list[Person]) -> tuple[dict[str, Any], Person]:
    """The extension rounds `id`, so that is never read."""
    data = _unwrapped(data)
    legacy, long = data["legacy"], getter("note_tweet.note_tweet_results.result")(data) or {}
    entities = long.get("entity_set") or legacy.get("entities") or {}
    mentioned = [numbered(each["id_str"], each["screen_name"]) for each in entities.get("user_mentions") or ()]
    others += mentioned
    user = getter("core.user_results.result")(data) or {"legacy": data.get("user") or {}}
    about = (user.get("legacy") or {}) | (user.get("core") or {})
    author = numbered(
        legacy["user_id_str"],
        about.get("screen_name"),
        name=about.get("name"),
        bio=about.get("description"),
        followers=about.get("followers_count"),
    )
    post = filled(
        id=identifier(data.get("rest_id") or legacy["id_str"]),
        text=unescape(long.get("text") or legacy["full_text"]),
        time=datetime.strptime(legacy["created_at"], "%a %b %d %H:%M:%S %z %Y").isoformat(),
        language=language(legacy.get("lang")),
        hashtags=every("hashtags[].text")(entities),
        views=getter("views.count")(data),
        likes=legacy.get("favorite_count"),
        comments=legacy.get("reply_count"),
        shares=legacy.get("retweet_count"),
        advert=bool(data.get("promoted")) or None,
        mentions=[each["account"] for each in mentioned],
        links=every("urls[].expanded_url")(entities),
    )
    return post, author
