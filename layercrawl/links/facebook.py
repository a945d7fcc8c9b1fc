"""Facebook's URL rules. A page's name and its number cannot be matched without a request."""

from layercrawl.links.base import OTHER, SHORTLINK, Address, Link, Platform, account, digits, fitting, message

RESERVED = {
    *("about", "ads", "business", "dialog", "events", "gaming", "groups", "hashtag", "help", "home", "legal"),
    *("login", "marketplace", "media", "notes", "p", "pages", "people", "pg", "photo", "plugins", "policies"),
    *("privacy", "reel", "search", "settings", "share", "sharer", "stories", "story", "tr", "watch"),
}
COMPANY_SITES = {"about", "business", "developers", "research", "transparency"}


def _name(text: str | None) -> str | None:
    name = (text or "").removeprefix("@").lower()
    if digits(name):
        return f"id:{name}"
    return None if name in RESERVED or name.endswith(".php") else fitting(r"[\w.-]{1,100}", name)


def _group(text: str) -> str | None:
    name = fitting(r"[\w.-]{1,100}", text.lower())
    return f"group:{name}" if name and name not in ("create", "discover", "feed", "joins") else None


def _post(text: str | None) -> str | None:
    return fitting(r"[0-9]{1,32}|pfbid[A-Za-z0-9]{1,200}", text)


def read(address: Address) -> Link:
    if address.host == "fb.watch":
        return SHORTLINK
    if address.host.partition(".")[0] in COMPANY_SITES:
        return OTHER
    query = address.query
    match address.path:
        case ["l.php"]:
            return Link("other", wraps=query.get("u"))
        case ["share", _, *_]:
            return SHORTLINK
        case ["profile.php"]:
            return account(_name(digits(query.get("id"))))
        case ["permalink.php" | "story.php"]:
            return message(_name(digits(query.get("id"))), _post(query.get("story_fbid")))
        case ["photo" | "photo.php"]:
            return message(None, _post(query.get("fbid")))
        case ["watch" | "video.php"] | ["watch", "live"]:
            return message(None, _post(query.get("v")))
        case ["reel", post, *_]:
            return message(None, _post(post))
        case ["people" | "pages", _, number, *_]:
            return account(_name(digits(number)))
        case ["groups", group, "posts" | "permalink", post, *_]:
            return message(_group(group), _post(post))
        case ["groups", group, *_]:
            return account(_group(group))
        case [name, "posts" | "videos" | "photos", *_, post]:
            return message(_name(name), _post(post))
        case ["pg", name, *_] | [name, *_]:
            return account(_name(name))
    return OTHER


PLATFORM = Platform(
    "facebook",
    ("facebook.com", "*.facebook.com", "fb.com", "fb.watch"),
    read,
    lambda name: f"https://www.facebook.com/{name.removeprefix('id:').replace('group:', 'groups/')}",
    lambda _, post: f"https://www.facebook.com/{post}",
    has_ids=True,
)
