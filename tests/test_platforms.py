"""The traps of single platforms, on loopback."""

import socket
import time
from datetime import UTC, datetime, timedelta

import pytest
from fake_platforms import SECRET, FakeBluesky, FakeFacebook, FakeMastodon, FakeTikTok, FakeTwitter, FakeWeb, day
from fake_telegram import post

from layercrawl.connectors.exchange import Reply
from layercrawl.connectors.pace import wait_after
from layercrawl.links import web


def test_a_handle_and_its_did_are_one_node_and_a_search_asks_for_a_login(study, telegram):
    telegram.channel("lighthouse", post(1, links=["https://bsky.app/profile/pier.test/post/8"]))
    with FakeBluesky() as fake:
        config, beside = fake.config("harbour", {"search": "boats"}), telegram.config(["lighthouse"])
        project = study({name: config[name] | beside[name] for name in ("seeds", "layers")})
        assert "wants a login" in project.hop("bluesky").paused["bluesky"]
        config["seeds"]["bluesky"].pop()
        project.configure({name: config[name] | beside[name] for name in ("seeds", "layers")})
        project.hop("bluesky")
        project.hop()
        assert project.nodes()[fake.key("pier")]["aliases"] == ["bluesky:pier.test"]
        assert ("telegram:lighthouse/1", "link", f"{fake.key('pier')}/8") in project.stored_edges()
        assert project.rebuilds_the_same()


def instances(*fakes, seeds, **settings):
    hosts = {fake.domain: fake.url for fake in fakes}
    connector = {"type": "mastodon", "hosts": hosts, "requests_per_second": 2000, "retries": 0, **settings}
    return {"seeds": {"mastodon": seeds}, "layers": {"mastodon": {"connector": connector}}}


def test_each_account_is_read_at_home_and_a_token_stays_there(study):
    with FakeMastodon() as home, FakeMastodon("far.example") as far, FakeMastodon("down.example") as down:
        home.follows["harbour"], down.fault = ["pier@far.example", "dock@down.example"], lambda path: (502, "<html>")
        project = study(
            instances(home, far, down, seeds=["https://social.example/@Harbour"], tokens={home.domain: SECRET})
        )
        project.hop()
        project.hop()
        states = project.states()
        assert [states[key] for key in (far.key("pier"), down.key("dock"))] == ["fetched", "failed"]
        assert f"{far.key('pier')}/8" in project.nodes("Message")
        assert all(SECRET in call.headers["Authorization"] for call in home.calls)
        assert SECRET not in repr(far.calls + down.calls)


def test_webfinger_finds_the_home_but_cannot_claim_anothers_name(study):
    with FakeMastodon("short.example") as short, FakeMastodon() as home, FakeMastodon("liar.example") as liar:
        found = {
            "subject": "acct:harbour@short.example",
            "links": [{"rel": "self", "href": f"https://{home.domain}/u/1"}],
        }
        short.fault = home.fault = lambda path: (200, found) if "webfinger" in path else None
        claim = found | {"links": [{"rel": "self", "href": "https://liar.example/u/1"}]}
        liar.fault = lambda path: (200, claim) if "webfinger" in path else None
        seeds = [each.seed("harbour") for each in (short, home, liar)]
        project = study(instances(short, home, liar, seeds=seeds, read="posts"))
        project.hop()
        assert set(project.fetched()) == {short.seed("harbour"), liar.seed("harbour")}
        assert project.nodes()[short.key("harbour")]["aliases"] == [home.key("harbour")]


def test_boosts_replies_quotes_and_what_is_not_public(study):
    with FakeMastodon() as fake:
        remote = fake.status("pier@far.example", 1, id="777", url="https://far.example/@pier/42")
        quoting = f'<p class="quote-inline">RE: <a href="{remote["url"]}">x</a></p><p>Look</p>'
        fake.statuses["777"] = remote
        fake.statuses["harbour"] = [
            fake.status("harbour", 9, content="", reblog=remote),
            fake.status("harbour", 8, in_reply_to_id="777", in_reply_to_account_id="9"),
            fake.status("harbour", 7, content=quoting, quote={"state": "accepted", "quoted_status": remote}),
            fake.status("harbour", 6, content="For followers only", visibility="private"),
            fake.status("harbour", 4, in_reply_to_id="3", in_reply_to_account_id="9"),
            fake.status("harbour", 3, quote={"state": "revoked", "quoted_status": None}),
        ]
        fake.statuses["3"] = fake.statuses["harbour"][-1]
        project, own = (
            study(instances(fake, seeds=[fake.seed("harbour")], read=["posts", "parents"])),
            fake.key("harbour"),
        )
        project.hop()
        original = "mastodon:pier@far.example/42"
        assert project.stored_edges() == {
            (own, "repost", original),
            (f"{own}/8", "reply", original),
            (f"{own}/7", "quote", original),
            (f"{own}/4", "reply", f"{own}/3"),
        }
        assert b"followers only" not in project.stored_bytes()


@pytest.mark.parametrize("route", ["address", "name", "redirect"])
def test_hosts_named_by_crawled_data_may_not_be_private(study, monkeypatch, route):
    with FakeMastodon() as home, FakeMastodon() as inner:
        look_up = socket.getaddrinfo
        monkeypatch.setattr(
            socket,
            "getaddrinfo",
            lambda host, *more, **options: look_up(host.replace("inner.example", "127.0.0.1"), *more, **options),
        )
        host = f"{'127.0.0.1' if route == 'address' else 'inner.example'}:{inner.server_port}"
        seed = home.seed("harbour") if route == "redirect" else f"harbour@{host}"
        home.fault = lambda path: (302, "", {"Location": f"http://{host}{path}"})
        project = study(instances(home, seeds=[seed]))
        assert "is a private address" in project.hop().layers["mastodon"].failed[seed] and not inner.requests
        if route != "name":  # which would need a certificate
            project = study(instances(home, seeds=[seed], allow_private=True, read="follows"))
            assert project.hop().layers["mastodon"].states == {"fetched": 1}


def test_a_spent_rate_limit_is_waited_out_in_each_platforms_words():
    soon = datetime.now(UTC) + timedelta(seconds=60)
    for name, reset in [
        ("X-RateLimit", soon.isoformat()),
        ("X-Rate-Limit", f"{time.time() + 60:.0f}"),
        ("RateLimit", "60"),
    ]:
        assert 55 < wait_after(Reply("", 200, headers={f"{name}-Remaining": "0", f"{name}-Reset": reset})) < 62
        assert wait_after(Reply("", 200, headers={f"{name}-Remaining": "1", f"{name}-Reset": reset})) == 0


def test_tiktoks_quota_token_and_months(study):
    with FakeTikTok() as fake:
        stale = [(401, {"error": {"code": "access_token_invalid"}})]
        fake.fault = lambda path: stale.pop() if stale and "research" in path else None
        project = study(fake.config("harbour", daily_quota=4))
        assert "quota of 4" in project.hop().paused["tiktok"]
        assert "quota of 4" in project.hop().paused["tiktok"] and sum("research" in path for path in fake.requests) == 4
        project.configure(fake.config("harbour"))
        project.hop()
        bodies = [call.json for call in fake.calls if call.path[-2] == "query"]
        assert list(dict.fromkeys((body["start_date"], body["end_date"]) for body in bodies)) == [
            ("20260102", "20260131"),
            ("20251203", "20260101"),
            ("20251115", "20251202"),
        ]
        assert "tiktok:7320768196569599275" in project.nodes("Message")


def test_xs_item_budget_is_needed_and_never_overspent(study):
    with FakeTwitter() as fake:
        config = fake.config("harbour", "ferry", "pier", max_items=35)
        project = study(config)
        for _ in range(2):
            assert "max_items (35)" in project.hop().paused["twitter"]
        assert 5 < fake.billed <= 35
        config["layers"]["twitter"]["connector"]["max_items"] = 100
        project.configure(config)
        assert not project.hop().paused and len(project.fetched()) == 3
        del config["layers"]["twitter"]["connector"]["max_items"]
        project.configure(config)
        assert "max_items: this is needed" in project.cli("check", status=2).stderr


def test_a_bad_meta_token_stops_the_layer_and_says_so(study):
    with FakeFacebook() as fake:
        fake.fault = lambda path: (400, {"error": {"code": 190, "message": f"Expired: {SECRET}"}})
        why = study(fake.config("harbour")).hop().paused["facebook"]
        assert "refuses the `access_token`" in why and SECRET not in why


@pytest.mark.parametrize(
    "url, site, article",
    [
        ("http://WWW.News.example/a/?utm_source=x&id=2#top", "news.example", "a?id=2"),
        ("https://amp.news.example/a/amp/?amp=1", "news.example", "a"),
        ("https://m.news.example/a.amp.html?outputType=amp", "news.example", "a.html"),
        ("https://www.google.com/amp/s/news.example/amp/a", "news.example", "a"),
        ("https://news-example.cdn.ampproject.org/c/s/news.example/a", "news.example", "a"),
        ("https://news.example/new-amp", "news.example", "new-amp"),
        ("https://anna.substack.com/p/one", "anna.substack.com", "p/one"),
        ("https://m.de/index.html", "m.de", None),
        ("https://bücher.example", "xn--bcher-kva.example", None),
        ("https://bit.ly/AbC?x=1", None, "bit.ly/AbC"),
    ],
)
def test_web_addresses(url, site, article):
    assert web.read(url)[1:3] == (site, article)


def test_links_make_sites_without_a_request_and_short_links_wait_to_be_expanded(study, telegram):
    links = ["https://www.harbour.example/5?fbclid=1", "https://bit.ly/one", "https://bit.ly/gone"]
    telegram.channel("lighthouse", post(1, links=links), post(2, links=["https://bit.ly/two"]))
    telegram.channel("ferry", post(1, links=["https://bit.ly/one"]))
    with FakeWeb() as fake:
        fake.pages |= {
            "one": (301, "", {"Location": "https://t.co/again"}),
            "again": (301, "", {"Location": "https://other.example/story?utm_medium=x"}),
            "two": (301, "", {"Location": "https://t.me/ferry"}),
        }
        config = telegram.config(["lighthouse"])
        config["layers"] |= fake.config(layer={"sampler": "none"})["layers"]
        project = study(config)
        project.hop()
        assert set(project.ties()) == {("telegram:lighthouse", "link", "web:harbour.example")} and not fake.requests
        assert "ties are missing for 3 short links" in project.notes.text
        config["layers"]["web"]["connector"]["expand_short_links"] = True
        project.configure(config)
        project.hop("web")
        project.hop("telegram")
        assert set(project.ties()) == {
            *(
                ("telegram:lighthouse", "link", key)
                for key in ("web:harbour.example", "web:other.example", "telegram:ferry")
            ),
            ("telegram:ferry", "link", "web:other.example"),
        }
        assert sorted(fake.requests) == ["/again", "/gone", "/one", "/two"] and project.rebuilds_the_same()


def test_a_sites_article_is_the_one_that_was_linked_and_rel_me_makes_an_actor(study, telegram):
    telegram.channel(
        "nachtfalter", post(1, links=["http://harbour.example/5/amp"]), description="https://harbour.example/"
    )
    in_bio = {"field": "profile.description", "as": "url", "type": "profile_link"}  # the fake does not mark it up
    with FakeWeb() as fake:
        fake.pages[""] += (
            '<a rel="nofollow ME" href="https://t.me/nachtfalter"></a><link rel=me href="https://far.example/@Pier">'
        )
        config = telegram.config(["nachtfalter"], parser={"edges": {"target": in_bio}}, top={"stop": {"hops": 2}})
        config["layers"] |= fake.config()["layers"]
        project = study(config)
        project.run()
        article = project.nodes("Message")["web:harbour.example/5"]
        assert (article["title"], article["published_at"]) == ("Post 5 by harbour", day(5))
        assert ("web:harbour.example", "profile_link", "mastodon:pier@far.example") in project.ties()
        project.match()
        assert sorted(project.rows("MATCH ()-[:CONTROLS]->(a) RETURN a.key")) == [
            ["telegram:nachtfalter"],
            ["web:harbour.example"],
        ]


@pytest.mark.parametrize(
    "robots, seed, state, asked",
    [
        ("User-agent: *\nDisallow: /", "harbour", "private", []),
        ("User-agent: *\nAllow: /\nUser-agent: LayerCrawl\nDisallow: /*ed$", "harbour", "fetched", ["/"]),
        ("User-agent: *\nDisallow: /\nAllow: /feed", "https://harbour.example/feed", "fetched", ["/feed"]),
        ((500, "Oops"), "harbour", "selected", []),
    ],
)
def test_robots_txt_is_obeyed(study, robots, seed, state, asked):
    with FakeWeb() as fake:
        fake.pages["robots.txt"] = robots
        project = study(fake.config(seed))
        project.hop()
        assert project.states()["web:harbour.example"] == state
        assert [path for path in fake.requests if path != "/robots.txt"] == asked


def test_a_feed_that_is_none_is_no_empty_site(study):
    with FakeWeb() as fake:
        fake.pages["feed"] = "<html>Moved</html>"
        assert "cannot read" in study(fake.config("harbour")).hop().layers["web"].cut_short["harbour.example"]
