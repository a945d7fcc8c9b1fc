"""Against the server that `run` starts."""

import json
import time
from urllib.request import Request, urlopen

import pytest

PDS, APPVIEW, PASSWORD = "http://localhost:2583", "http://localhost:2584", "invented-password-1"
POSTS = 130  # more than a page


class Account:
    def __init__(self, name, **profile):
        self.handle, self.token = f"{name}-x.test", None
        made = self.call("server.createAccount", handle=self.handle, email=f"{name}@x.test", password=PASSWORD)
        self.did, self.token, self.key = made["did"], made["accessJwt"], f"bluesky:{made['did']}"
        self.add("actor.profile", displayName=name.title(), **profile)

    def call(self, method, **body):
        headers = {"Content-Type": "application/json"} | (
            {"Authorization": f"Bearer {self.token}"} if self.token else {}
        )
        with urlopen(Request(f"{PDS}/xrpc/com.atproto.{method}", json.dumps(body).encode(), headers)) as reply:
            return json.loads(reply.read() or "{}")

    def add(self, kind, **record):
        record |= {"$type": f"app.bsky.{kind}", "createdAt": "2026-01-01T12:00:00.000Z"}
        own = {"rkey": "self"} if kind == "actor.profile" else {}
        made = self.call("repo.createRecord", repo=self.did, collection=record["$type"], record=record, **own)
        return {"uri": made["uri"], "cid": made["cid"]}


def key_of(post):
    return "bluesky:" + post["uri"].removeprefix("at://").replace("/app.bsky.feed.post", "")


@pytest.fixture(scope="module")
def world():
    opt_out = {"$type": "com.atproto.label.defs#selfLabels", "values": [{"val": "!no-unauthenticated"}]}
    harbour, ferry, gone = Account("harbour", description="See t.me/lighthouse"), Account("ferry"), Account("gone")
    shy = Account("shy", labels=opt_out)
    timetable, whisper = ferry.add("feed.post", text="Timetable #boats"), shy.add("feed.post", text="A whisper")
    for number in range(POSTS):
        harbour.add("feed.post", text=f"Filler {number}")
    facet = {
        "index": {"byteStart": 13, "byteEnd": 26},
        "features": [{"$type": "app.bsky.richtext.facet#mention", "did": ferry.did}],
    }
    card = {
        "$type": "app.bsky.embed.external",
        "external": {"uri": "https://t.me/pier/1", "title": "", "description": ""},
    }
    quote = {"$type": "app.bsky.embed.record", "record": timetable}
    posts = {
        "mention": harbour.add("feed.post", text="Grüße 🌍 @ferry-x.test", facets=[facet]),
        "reply": harbour.add("feed.post", text="Thanks", reply={"root": timetable, "parent": timetable}),
        "quote": harbour.add(
            "feed.post", text="", embed={"$type": "app.bsky.embed.recordWithMedia", "record": quote, "media": card}
        ),
        "shy": harbour.add("feed.post", text="Hear this", embed=quote | {"record": whisper}),
    }
    for original in (timetable, whisper):
        harbour.add("feed.repost", subject=original)
    for other in (ferry, gone, shy):
        harbour.add("graph.follow", subject=other.did)
    ferry.add("graph.follow", subject=harbour.did)
    gone.call("server.deactivateAccount")
    for _ in range(100):  # the AppView learns of all this a little later
        with urlopen(f"{APPVIEW}/xrpc/app.bsky.graph.getFollows?actor={harbour.did}") as reply:
            if {each["did"] for each in json.load(reply)["follows"]} == {ferry.did, shy.did}:
                break
        time.sleep(0.3)
    time.sleep(2)
    return harbour, ferry, gone, shy, key_of(timetable), {name: key_of(post) for name, post in posts.items()}


def config(*seeds, **settings):
    connector = {"type": "bluesky", "base_url": APPVIEW, "requests_per_second": 100, **settings}
    return {"seeds": {"bluesky": list(seeds)}, "layers": {"bluesky": {"connector": connector}}}


def test_a_crawl(study, world):
    harbour, ferry, gone, shy, timetable, posts = world
    project = study(
        config(
            f"@{harbour.handle.upper()}", gone.did, shy.handle, "nobody.test", read=["posts", "follows", "followers"]
        )
    )
    report = project.hop().layers["bluesky"]
    assert (
        report.states == {"fetched": 1, "missing": 2, "private": 1} and report.opted_out == 1 and not report.cut_short
    )
    assert project.stored_edges() == {
        (harbour.key, "follow", ferry.key),
        (ferry.key, "follow", harbour.key),
        (harbour.key, "profile_link", "telegram:lighthouse"),
        (harbour.key, "repost", timetable),
        (posts["mention"], "mention", ferry.key),
        (posts["reply"], "reply", timetable),
        (posts["quote"], "quote", timetable),
        (posts["quote"], "link", "telegram:pier/1"),
    }
    assert project.rows(f"MATCH ({{key: '{harbour.key}'}})-[:PRODUCTION]->(m) RETURN count(m)") == [[POSTS + 4]]
    assert b"A whisper" not in project.stored_bytes()
    project.hop()
    assert project.nodes("Message")[timetable]["text"] == "Timetable #boats" and project.rebuilds_the_same()


def test_a_search_with_a_login(study, world):
    harbour, ferry, *_ = world
    login = {"handle": harbour.handle, "pds": PDS}
    assert "gives no login" in study(config("#boats", app_password="wrong-password", **login)).hop().paused["bluesky"]
    project = study(config({"search": "Timetable"}, app_password=PASSWORD, **login))
    project.hop()
    assert project.fetched() == {ferry.did: 1} and PASSWORD.encode() not in project.stored_bytes()
