"""Says what each column of a flat table means, and how R and Excel are to read it."""

from layercrawl.export.sheets import Sheet, Type

# The type's name; its class for R's `colClasses`, whose integers end at two billion; its type in Excel's import.
_TYPES: dict[Type, tuple[str, str, str]] = {
    "string": ("text", "character", "Text"),
    "list": ("list, joined with |", "character", "Text"),
    "long": ("whole number", "numeric", "Whole Number"),
    "double": ("number", "numeric", "Decimal Number"),
    "boolean": ("true or false", "logical", "True/False"),
    "time": ("time in UTC", "character", "Date/Time/Timezone"),
}
_MEANINGS = {
    "account_type": "Channel, group, bot or user",
    "actor": "The person or organisation that runs the account",
    "actor_id": "The actor's id in your seed table",
    "advert": "Whether it was shown as an advert",
    "aliases": "Its other keys",
    "author": "The key of the account that published it; empty where that is unknown",
    "bio": "The profile's description",
    "checked_at": "When `refresh` last asked for it",
    "comments": "The number of comments when it was fetched",
    "country": "The country that the profile states",
    "covered_from": "The start of the span of messages that was read",
    "covered_until": "The end of the span of messages that was read",
    "created_at": "When the account was created; for a message, the time that its author states",
    "discovered_hop": "The hop in which it was first seen; 0 for seeds",
    "earlier_fetched_at": "The times of `earlier_followers`",
    "earlier_followers": "Its follower counts before each refresh",
    "edited": "Whether it was changed after publication",
    "fetched": "False if it is known only from others' links and forwards",
    "fetched_at": "When it was fetched",
    "file_count": "The number of files that the profile states",
    "first_fetched_at": "When it was first fetched, if it has been refreshed",
    "followers": "Followers or subscribers as the platform showed them, which may be rounded",
    "following": "The number of accounts that the profile says it follows",
    "forwarded": "Whether it is a forward, also of a hidden source",
    "forwarded_from_name": "The name that a forward gives as its source",
    "found_by": "The search that made it a seed",
    "guessed_from": "The custom address from which the channel was guessed",
    "handle": "The account's name or id on its platform",
    "hashtags": "Its hashtags",
    "hop": "The hop in which it was fetched or tried",
    "include": "Your decision on whether to fetch it",
    "indexed_at": "When the platform first saw it",
    "key": "Its id in this project: the layer, a colon, and the platform's id",
    "label": "A short name for display",
    "language": "The platform's language code, or else the detected one",
    "last_check": "How its last refresh ended",
    "layer": "The layer that it is on",
    "likes": "The number of likes when it was fetched",
    "link_count": "The number of links that the profile states",
    "link_preview": "The text of its link's preview",
    "media": "The kinds of media that it holds",
    "members": "The ids of an album's parts",
    "name": "The profile's display name",
    "parent": "The key of the account that led the sampler to it",
    "photo_count": "The number of photos that the profile states",
    "poll": "Its poll",
    "post_count": "The number of posts that the profile states",
    "published_at": "When it was published",
    "reactions": "Its reactions when it was fetched",
    "reason": "Why it is missing, private, failed or truncated",
    "rejected": "The filter rule that excludes it",
    "sampler": "The sampler that selected it",
    "seed": "Whether it is among the seeds",
    "service": "Whether it is a notice by the platform",
    "shares": "How often it had been passed on when it was fetched",
    "signature": "The name with which it is signed",
    "source": "The connector that fetched it",
    "stable_id": "The platform's own id, which outlasts a change of name",
    "state": "One of discovered, selected, fetched, missing, private and failed",
    "subscriptions_public": "Whether the channel shows whom it subscribes to",
    "tags": "The keywords that its author gave",
    "text": "Its text; for a video, title and description",
    "title": "Its title",
    "truncated": "Whether there was more to read than was read",
    "url": "Its address",
    "urls": "Its links that lead to no account or message",
    "verified_urls": "The links that the platform has checked",
    "username": "Its name on the platform, where its key is an id",
    "verified": "Whether the platform marks it as verified",
    "video_count": "The number of videos that the profile states",
    "view_count": "The views of all the channel's videos",
    "views": "The number of views when it was fetched, which may be rounded",
}


def codebook(sheet: Sheet) -> list[tuple[str, ...]]:
    rows = [(name, *_TYPES[type_], _meaning(name)) for name, type_ in sheet.columns.items()]
    return [("column", "type", "r_class", "excel_type", "meaning"), *rows]


def _meaning(name: str) -> str:
    if name.endswith("_targets"):
        return f"The keys to which its edges of the kind {name.removesuffix('_targets')} lead"
    return _MEANINGS.get(name, "From your own tables or parser rules")
