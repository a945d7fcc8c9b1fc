"""Platforms on loopback, written from their contracts. Each has the same invented accounts, two items to a page.

`harbour` has five posts, of which number N appeared on day N of 2026, and follows `ferry`, `pier` and `dock`. Its
fifth post mentions `ferry`, where the platform has mentions, and links a Telegram channel.
"""

import re
from datetime import timedelta

from fake_telegram import DAY_ZERO
from loopback import Loopback

SECRET = "Invented0Secret1Value2"
NAMES = ["harbour", "ferry", "pier", "dock", "shy"]
FOLLOWS = {"harbour": ["ferry", "pier", "dock"]}
LINK = "https://t.me/lighthouse"


def day(number):
    return DAY_ZERO + timedelta(days=number)


def number_of(name):
    return str(100 + NAMES.index(name))


def posts_of(name):
    return [5, 4, 3, 2, 1] if name == "harbour" else [6 + NAMES.index(name)]


def paged(items, cursor):
    start = int(cursor or 0)
    return items[start : start + 2], str(start + 2) if items[start + 2 :] else None


class FakePlatform(Loopback):
    settings = {}
    throttled = (429, {})
    has_follows = has_mentions = True

    def __init__(self):
        super().__init__()
        self.follows = dict(FOLLOWS)

    def seed(self, name):
        return name

    def key(self, name):
        return f"{self.layer}:{self.seed(name)}"

    def config(self, *seeds, layer=None, top=None, **settings):
        connector = {"type": self.layer, "base_url": self.url, "requests_per_second": 2000, "retries": 1}
        seeds = [self.seed(each) if isinstance(each, str) and each.isalpha() else each for each in seeds]
        layers = {self.layer: {"connector": connector | self.settings | settings, **(layer or {})}}
        return {"seeds": {self.layer: seeds}, "layers": layers, **(top or {})}

    def followers(self, name):
        return [each for each, followed in self.follows.items() if name in followed]


class FakeBluesky(FakePlatform):
    layer = "bluesky"

    def __init__(self):
        super().__init__()
        self.logins = []

    def seed(self, name):
        return f"{name}.test"

    def key(self, name):
        return f"bluesky:did:plc:{name}"

    def profile(self, name):
        labels = [{"src": f"did:plc:{name}", "val": "!no-unauthenticated"}] if name == "shy" else []
        return {"did": f"did:plc:{name}", "handle": f"{name}.test", "displayName": name.title(), "labels": labels}

    def post(self, name, number):
        features = [
            {"$type": "app.bsky.richtext.facet#mention", "did": "did:plc:ferry"},
            {"$type": "app.bsky.richtext.facet#link", "uri": LINK},
        ]
        at = day(number).isoformat()
        record = {
            "text": f"Post {number} by {name}",
            "createdAt": at,
            "facets": [{"features": features}] * (number == 5),
        }
        uri = f"at://did:plc:{name}/app.bsky.feed.post/{number}"
        return {"uri": uri, "author": self.profile(name), "record": record, "indexedAt": at}

    def answer(self, call):
        method, cursor = call.path[-1].rpartition(".")[2], call.query.get("cursor")
        if method in ("createSession", "refreshSession"):
            self.logins.append(method)
            return 200, {"accessJwt": f"{SECRET}-{len(self.logins)}", "refreshJwt": f"{SECRET}-refresh"}
        if method == "searchPosts":
            if "Authorization" not in call.headers:
                return 403, "<html>Forbidden</html>"
            if cursor and len(self.logins) < 2:
                return 400, {"error": "ExpiredToken"}
            posts, cursor = paged([self.post(name, posts_of(name)[0]) for name in ("pier", "ferry", "harbour")], cursor)
            return 200, {"posts": posts} | ({"cursor": cursor} if cursor else {})
        name = call.query["actor"].removeprefix("did:plc:").removesuffix(".test")
        if name not in NAMES:
            return 400, {"error": "InvalidRequest", "message": "Profile not found"}
        if method == "getProfile":
            return 200, self.profile(name) | {"followersCount": 7, "description": f"About {name}"}
        field, items = {
            "getAuthorFeed": ("feed", [{"post": self.post(name, number)} for number in posts_of(name)]),
            "getFollows": ("follows", [self.profile(each) for each in self.follows.get(name, [])]),
            "getFollowers": ("followers", [self.profile(each) for each in self.followers(name)]),
        }[method]
        items, cursor = paged(items, cursor)
        return 200, {field: items} | ({"cursor": cursor} if cursor else {})


class FakeMastodon(FakePlatform):
    layer = "mastodon"

    def __init__(self, domain="social.example"):
        super().__init__()
        self.domain, self.settings, self.statuses = domain, {"tokens": {domain: SECRET}}, {}

    def seed(self, name):
        return f"{name}@{self.domain}"

    def account(self, name):
        if "@" in name:
            return {"id": "9", "acct": name}
        about = {"display_name": name.title(), "followers_count": 7, "note": f"<p>About {name}</p>"}
        return {"id": number_of(name), "acct": name, "noindex": name == "shy", **about}

    def status(self, name, number, **more):
        links = f'<a class="u-url mention" href="https://{self.domain}/@ferry">@ferry</a> <a href="{LINK}">t.me</a>'
        user, _, domain = self.seed(name).partition("@")
        return {
            "id": str(number),
            "uri": f"https://{domain}/ap/users/1/statuses/{number}",
            "url": f"https://{domain.partition('@')[0]}/@{user}/{number}",
            "account": self.account(name),
            "created_at": day(number).isoformat(),
            "visibility": "public",
            "content": f"<p>Post {number} by {name}</p>" + links * (number == 5),
            "mentions": [self.account("ferry")] * (number == 5),
        } | more

    def answer(self, call):
        match call.path:
            case ["api", "v1", "accounts", "lookup"] if (name := call.query["acct"].partition("@")[0]) in NAMES:
                return 200, self.account(name)
            case ["api", "v1", "statuses", number] if number in self.statuses:
                return 200, self.statuses[number]
            case ["api", "v1", "timelines", "tag", _]:
                items = [self.status(name, posts_of(name)[0]) for name in ("pier", "ferry", "harbour")]
            case ["api", "v1", "accounts", number, part]:
                name = NAMES[int(number) - 100]
                items = {
                    "statuses": self.statuses.get(name) or [self.status(name, each) for each in posts_of(name)],
                    "following": [self.account(each) for each in self.follows.get(name, [])],
                    "followers": [self.account(each) for each in self.followers(name)],
                }[part]
            case _:
                return 404, {"error": "Record not found"}
        items, cursor = paged(items, call.query.get("max_id"))
        link = f'<https://{self.domain}/{"/".join(call.path)}?max_id={cursor}&access_token={SECRET}>; rel="next"'
        return 200, items, {"Link": link} if cursor else {}


class FakeTikTok(FakePlatform):
    layer = "tiktok"
    settings = {"client_key": "InventedKey123", "client_secret": SECRET}
    throttled = (429, {"error": {"code": "rate_limit_exceeded"}})

    def config(self, *seeds, top=None, **more):
        return super().config(
            *seeds, top={"window": {"since": "2025-11-15", "until": "2026-01-31"}} | (top or {}), **more
        )

    def video(self, name, number):
        return {
            "id": 7320768196569599270 + number,
            "username": name,
            "create_time": int(day(number).timestamp()),
            "video_description": f"Post {number} by {name}" + f" {LINK}" * (number == 5),
            "video_mention_list": ["ferry"] * (number == 5),
        }

    def answer(self, call):
        if "oauth" in call.path:
            return 200, {"access_token": f"clt.{SECRET}", "expires_in": 7200}
        body, part = call.json, call.path[-2]
        if part == "query":
            (condition,) = body["query"]["and"]
            assert ("cursor" in body) == ("search_id" in body) and "fields" in call.query
            is_search = condition["field_name"] != "username"
            names = ["pier", "ferry", "harbour"] if is_search else condition["field_values"]
            videos = [(name, number) for name in names for number in posts_of(name)[: 1 if is_search else 9]]
            inside = [each for each in videos if body["start_date"] <= f"{day(each[1]):%Y%m%d}" <= body["end_date"]]
            field, items = "videos", [self.video(*each) for each in inside]
        elif (name := body["username"]) not in NAMES:
            return 400, {"error": {"code": "invalid_params", "message": "cannot find the user"}}
        elif part == "info":
            data = {"display_name": name.title(), "follower_count": 7, "bio_description": f"About {name}"}
            return 200, {"data": data, "error": {"code": "ok"}}
        else:
            names = {"following": self.follows.get(name, []), "followers": self.followers(name)}.get(part, [])
            field, items = f"user_{part}", [{"username": each} for each in names]
        items, cursor = paged(items, body.get("cursor"))
        data = {field: items, "has_more": bool(cursor), "cursor": int(cursor or 0), "search_id": "1"}
        return 200, {"data": data, "error": {"code": "ok"}}


class FakeTwitter(FakePlatform):
    layer = "twitter"
    settings = {"bearer_token": SECRET, "max_items": 10_000, "read": ["posts", "follows"]}

    def __init__(self):
        super().__init__()
        self.billed = 0

    def key(self, name):
        return f"twitter:id:{number_of(name)}"

    def user(self, name):
        counts = {"followers_count": 7}
        return {"id": number_of(name), "username": name.title(), "name": name.title(), "public_metrics": counts} | {
            "description": f"About {name}"
        }

    def tweet(self, name, number):
        entities = {"mentions": [{"username": "Ferry", "id": number_of("ferry")}], "urls": [{"expanded_url": LINK}]}
        about = {"created_at": day(number).isoformat(), "entities": entities if number == 5 else {}}
        return {"id": str(number), "author_id": number_of(name), "text": f"Post {number} by {name}", **about}

    def answer(self, call):
        match call.path[1:]:
            case ["users", "by", "username", name] if name in NAMES:
                items = self.user(name)
            case ["users", number]:
                items = self.user(NAMES[int(number) - 100])
            case ["users", "by", *_]:
                return 200, {"errors": [{"title": "Not Found Error", "parameter": "username"}]}
            case ["tweets", "search", "recent"]:
                items = [self.tweet(name, posts_of(name)[0]) for name in ("pier", "ferry", "harbour")]
            case ["users", number, part]:
                name = NAMES[int(number) - 100]
                items = {
                    "tweets": [self.tweet(name, each) for each in posts_of(name)],
                    "following": [self.user(each) for each in self.follows.get(name, [])],
                    "followers": [self.user(each) for each in self.followers(name)],
                }[part]
        if isinstance(items, dict):
            self.billed += 1
            return 200, {"data": items, "errors": [{"title": "Not Found Error", "parameter": "pinned_tweet_id"}]}
        items, cursor = paged(items, call.query.get("pagination_token"))
        authors = {each["author_id"] for each in items if "author_id" in each}
        includes = {"users": [self.user(NAMES[int(number) - 100]) for number in sorted(authors)]}
        self.billed += len(items) + len(authors)
        return 200, {"includes": includes, "meta": {"next_token": cursor}} | ({"data": items} if items else {})


class FakeFacebook(FakePlatform):
    layer = "facebook"
    settings = {"access_token": SECRET}
    throttled = (400, {"error": {"code": 4, "message": "Application request limit reached"}})
    has_follows = False

    def key(self, name):
        return f"facebook:id:{number_of(name)}"

    def answer(self, call):
        name = next((each for each in NAMES if call.path[1] in (each, number_of(each))), None)
        if name is None:
            return 404, {"error": {"code": 803, "message": "Some of the aliases you requested do not exist"}}
        if call.path[2:] != ["posts"]:
            return 200, {"id": number_of(name), "username": name, "name": name.title(), "fan_count": 7} | {
                "about": f"About {name}"
            }
        more = {
            "message_tags": [{"id": number_of("ferry"), "name": "Ferry", "type": "page"}],
            "attachments": {
                "data": [{"type": "share", "url": "https://l.facebook.com/l.php?u=x", "unshimmed_url": LINK}]
            },
        }
        posts = [
            {"id": f"{number_of(name)}_{each}", "message": f"Post {each} by {name}"}
            | {"created_time": f"{day(each):%Y-%m-%dT%H:%M:%S%z}"}
            | (more if each == 5 else {})
            for each in posts_of(name)
        ]
        posts, cursor = paged(posts, call.query.get("after"))
        following = {"next": f"{self.url}/next?access_token=Another{SECRET[::-1]}"} if cursor else {}
        return 200, {"data": posts, "paging": {"cursors": {"after": cursor or "end"}, **following}}


class FakeInstagram(FakeFacebook):
    layer = "instagram"
    settings = {"access_token": SECRET, "user_id": "1784"}
    key = FakePlatform.key

    def answer(self, call):
        name, fields = re.fullmatch(r"business_discovery\.username\((.*?)\)\{(.*)\}", call.query["fields"]).groups()
        if name not in NAMES:
            return 400, {"error": {"code": 110, "error_subcode": 2207013, "message": f"Invalid user id, for {SECRET}"}}
        found = {"username": name, "name": name.title(), "followers_count": 7, "biography": f"About {name}"}
        if fields.startswith("media"):
            media = [
                {"id": "1", "permalink": f"https://www.instagram.com/p/Code{each}/"}
                | {"timestamp": f"{day(each):%Y-%m-%dT%H:%M:%S%z}"}
                | {"caption": f"Post {each} by {name}" + f" with @ferry. {LINK}" * (each == 5)}
                for each in posts_of(name)
            ]
            media, cursor = paged(media, "".join(re.findall(r"after\((\d+)\)", fields)))
            found = {"media": {"data": media, "paging": {"cursors": {"after": cursor} if cursor else {}}}}
        return 200, {"business_discovery": found, "id": "1784"}


class FakeWeb(FakePlatform):
    """One server for each site would be the same; here `pages` has whatever a test wants beside harbour's."""

    layer = "web"
    has_follows = has_mentions = False

    def __init__(self):
        super().__init__()
        entries = "".join(
            f"<item><title>Post {number} by harbour</title><link>https://www.harbour.example/{number}?utm_source=rss</link>"
            f"<pubDate>{day(number):%a, %d %b %Y %H:%M:%S} GMT</pubDate>"
            f"<description>{f'&lt;a href={LINK}&gt;&lt;/a&gt;' * (number == 5)}</description></item>"
            for number in posts_of("harbour")
        )
        self.pages = {
            "": '<title>Harbour</title><meta name="description" content="About harbour">'
            '<link rel="alternate" type="application/rss+xml" href="/feed">',
            "feed": f'<rss version="2.0"><channel>{entries}</channel></rss>',
        }

    def seed(self, name):
        return f"{name}.example"

    def answer(self, call):
        page = self.pages.get("/".join(call.path), (404, "Not found"))
        return page if isinstance(page, tuple) else (200, page)


SOCIAL = [FakeBluesky, FakeMastodon, FakeTikTok, FakeTwitter, FakeFacebook, FakeInstagram]
