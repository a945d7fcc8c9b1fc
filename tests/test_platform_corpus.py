"""The connectors and the importer on real replies and exports. The expected values are read off the files."""

import json
from urllib.parse import urlsplit

import pytest
from fake_platforms import FakeBluesky, FakeFacebook, FakeInstagram, FakeMastodon, FakeTikTok, FakeTwitter, FakeWeb

from layercrawl import ConfigError
from layercrawl.connectors.exchange import Reply
from layercrawl.platforms.web.robots import Robots


@pytest.fixture
def recorded(corpus):
    def read(name):
        content = json.loads((corpus / f"{name}.json").read_bytes())
        if "request" not in content:
            return 200, content
        link = {"Link": content["headers"]["link"]} if "link" in content["headers"] else {}
        return content["status"], content["body"], link

    return read


def replay(fake, **replies):
    """By a word in the address, the replies in their order."""
    waiting = {word: list(listed) for word, listed in replies.items()}
    fake.fault = lambda path: next((each.pop(0) for word, each in waiting.items() if word in path and each), None)


def kinds(project):
    return dict(project.rows("MATCH ()-[e:CURATION|RECEPTION]->() RETURN e.kind, count(*)"))


def own_messages(project):
    return {key: node for key, node in project.nodes("Message").items() if "fetched_at" in node}


def test_blueskys_kinds_of_post_and_an_empty_page(study, recorded):
    def local(*names):
        return [recorded(f"bluesky/local-appview/{name}") for name in names]

    with FakeBluesky() as fake:
        (feed,), follows = (
            local("getAuthorFeed_all_kinds"),
            local(*(f"getFollows_reader_empty_page_p{n}" for n in "123")),
        )
        feed[1].pop("cursor", None)
        replay(fake, getProfile=local("getProfile_newsroom"), getAuthorFeed=[feed], getFollows=follows)
        project = study(fake.config("newsroom-x.test", honour_opt_outs=False))
        project.hop()
    reposts = [item for item in feed[1]["feed"] if "reasonRepost" in str(item.get("reason"))]
    records = [item["post"]["record"] for item in feed[1]["feed"] if "reason" not in item]
    own = own_messages(project)
    assert sorted(node.get("text", "") for node in own.values()) == sorted(record["text"] for record in records)
    edges = [kind for source, kind, _ in project.stored_edges() if source in own]
    assert edges.count("reply") == sum("reply" in record for record in records) > 0
    assert (
        edges.count("quote") == sum("app.bsky.feed.post/" in json.dumps(record.get("embed")) for record in records) > 1
    )
    assert kinds(project)["repost"] == len(reposts) > 0
    assert kinds(project)["follow"] == sum(len(page[1]["follows"]) for page in follows) > 0


@pytest.mark.parametrize(
    "name, state",
    [("unknown", "missing"), ("gone", "missing"), ("banned", "missing"), ("at_sign", "failed"), ("shy", "private")],
)
def test_blueskys_refusals(study, recorded, name, state):
    with FakeBluesky() as fake:
        replay(fake, getProfile=[recorded(f"bluesky/local-appview/getProfile_{name}")])
        assert study(fake.config("someone")).hop().layers["bluesky"].states == {state: 1}


def test_a_production_feed_and_an_invalid_handle(study, recorded):
    with FakeBluesky() as fake:
        feed, profile = (
            recorded("bluesky/production/getAuthorFeed"),
            recorded("bluesky/local-appview/getProfile_handle_invalid"),
        )
        feed[1].pop("cursor", None)
        replay(fake, getProfile=[profile], getAuthorFeed=[feed])
        project = study(fake.config(profile[1]["did"], read="posts", honour_opt_outs=False))
        project.hop()
    assert len(own_messages(project)) + kinds(project)["repost"] == len(feed[1]["feed"])
    assert "handle.invalid" not in repr(project.everything())


def test_mastodons_pages_and_profiles(study, recorded):
    pages = [recorded(f"mastodon/production/statuses_p{number}") for number in "123"]
    with FakeMastodon("fosstodon.org") as fake:
        follows = recorded("mastodon/production/following")
        lists = {"/statuses?": [*pages[:2], pages[2][:2]], "following": [follows[:2]]}
        replay(fake, lookup=[recorded("mastodon/production/account")], **lists)
        project = study(fake.config("schochastics", unlisted=True, read=["posts", "follows"], honour_opt_outs=False))
        project.hop()
    statuses = [status for page in pages for status in page[1]]
    assert {node["url"] for node in own_messages(project).values()} == {
        each["url"] for each in statuses if not each["reblog"]
    }
    assert kinds(project)["repost"] == sum(bool(each["reblog"]) for each in statuses) > 0
    assert urlsplit(pages[0][2]["Link"][1:].partition(">")[0]).query in fake.requests[2]
    assert ("mastodon:schochastics@fosstodon.org", "follow", "mastodon:yabellini@rstats.me") in project.ties()
    assert not any("/tags/" in url for node in own_messages(project).values() for url in node.get("urls", ()))


def test_a_moved_account_a_verified_link_and_an_odd_server(study, recorded):
    with FakeMastodon() as fake:
        profiles = ["production/account_moved.body", "production/account_2026", "local-snac2/lookup"]
        seeds = ["conferencekeeper@toot.community", "halcy@icosahedron.website", "news@odd.example"]
        replay(
            fake,
            **{
                seed.partition("@")[0]: [recorded(f"mastodon/{name}")]
                for seed, name in zip(seeds, profiles, strict=True)
            },
        )
        answer = fake.fault
        fake.fault = lambda path: (
            answer(path) or (recorded("mastodon/local-snac2/statuses_limit_2") if "4870b" in path else (200, []))
        )
        project = study(fake.config(*seeds, read="posts"))
        project.hop()
    assert (f"mastodon:{seeds[0]}", "moved_to", "mastodon:conferencekeeper@genealysis.social") in project.ties()
    assert "https://halcy.de/" in project.nodes()[f"mastodon:{seeds[1]}"]["verified_urls"]
    assert len(own_messages(project)) == len(recorded("mastodon/local-snac2/statuses_limit_2")[1])


def test_tiktoks_long_ids_and_odd_names(study, recorded):
    pages = [recorded(f"tiktok/video_query_{name}") for name in ("p1", "p2", "nul_in_username")]
    pages[1][1]["data"]["has_more"] = True
    with FakeTikTok() as fake:
        replay(fake, query=pages)
        window = {"since": "2020-01-01", "until": "2025-01-01"}
        project = study(
            fake.config({"search": "cats"}, top={"window": window, "stop": {"accounts": 0}}, max_messages=1000)
        )
        project.hop()
    assert set(own_messages(project)) == {
        f"tiktok:{video['id']}" for page in pages for video in page[1]["data"]["videos"]
    }
    assert not any("\0" in key for key in project.nodes())


def test_xs_replies_with_few_fields(study, recorded):
    with FakeTwitter() as fake:
        posts, follows = recorded("x/api/user_tweets"), recorded("x/api/following")
        pages = {"tweets": [posts, (200, {"meta": {"result_count": 0}})], "following": [follows]}
        replay(fake, username=[recorded("x/api/users_by_username")], **pages)
        fake.fault, answer = (lambda path: answer(path.partition("?")[0])), fake.fault
        project = study(fake.config("Twitter"))
        project.hop()
    assert (
        project.fetched() == {"id:783214": 1} and kinds(project) == {"follow": 35} and len(own_messages(project)) == 2
    )


def test_metas_pages_and_their_tokens(study, recorded):
    pages = [recorded(f"meta/facebook/posts_p{number}") for number in "12"]
    with FakeFacebook() as fake:
        replay(
            fake,
            posts=pages,
            facebookapp=[recorded("meta/facebook/page")],
            other=[(400, recorded("meta/facebook/error_permission")[1])],
        )
        project = study(fake.config("facebookapp", "other"))
        assert "code 100" in project.hop().layers["facebook"].failed["other"]
    assert set(own_messages(project)) == {
        f"facebook:{each['id'].partition('_')[2]}" for page in pages for each in page[1]["data"]
    }
    assert ("facebook:id:20531316728", "mention", "facebook:id:957138134486129") in project.ties()
    assert b"access_token=~secret" in project.stored_bytes() and b"/posts?access_token" not in project.stored_bytes()
    with FakeInstagram() as fake:
        replay(
            fake, username=[recorded(f"meta/instagram/discovery_{name}") for name in ("user", "media_p1", "media_p2")]
        )
        project = study(fake.config("facebookfordevelopers"))
        project.hop()
    assert "instagram:CSr71Gzlqo4" in own_messages(project) and len(fake.requests) == 3


def test_real_feeds_and_robots_files(study, corpus):
    feeds = sorted((corpus / "web/feeds").glob("*.xml"))
    with FakeWeb() as fake:
        fake.pages = {"": ""} | {feed.name: feed.read_bytes() for feed in feeds}
        project = study(fake.config(*(f"https://harbour.example/{feed.name}" for feed in feeds)))
        assert "cannot read" not in project.hop().layers["web"].cut_short["harbour.example"]
    articles = [node for node in project.nodes("Message").values() if "title" in node]
    entries = sum(feed.read_bytes().count(end) for feed in feeds for end in (b"</item>", b"</entry>"))
    assert len(articles) == entries and "\ufffd" not in repr(articles)
    robots = {path.stem: Robots.of(Reply("", 200, path.read_bytes())) for path in (corpus / "web/robots").glob("*.txt")}
    assert not robots["www.facebook.com"].allows("https://www.facebook.com/") and robots["www.dw.com"].allows(
        "https://www.dw.com/"
    )


def test_real_exports(study, corpus):
    project = study("name: real")

    def added(name, **hints):
        report = project.import_file(corpus / name, **hints)
        assert not report.skipped.counts
        return report.hop

    assert added("x/twarc2/raw_mixed.jsonl") and not added("x/twarc2/flat_mixed.jsonl")
    assert added("telegram/telethon/messages_2022_finance_excerpt.json")
    assert not added("telegram/telethon/DERIVED_tegracli_style.jsonl")
    for pattern in ("x/twarc2/*", "zeeschuimer/*.ndjson", "telegram/telethon/*"):
        for path in corpus.glob(pattern):
            added(path)
    added("telegram/desktop-export/result_2025_excerpt.json", username="@Library")
    added("telegram/desktop-export/result_2026_excerpt.json")
    with pytest.raises(ConfigError, match="--timezone"):
        added("meta/crowdtangle/facebook_export.csv")
    added("meta/crowdtangle/facebook_export.csv", timezone="America/Sao_Paulo")
    messages, edges = own_messages(project), project.stored_edges()
    assert ("mention", "telegram:alice_yndx") in {edge[1:] for edge in edges}
    assert ("telegram:id:1703344016/29", "link", "youtube:_d6BTL4nIXg") in edges
    assert ("telegram:id:1703344016/754", "forward", "telegram:id:1680634724/667") in edges
    assert messages["telegram:library/1"]["published_at"].isoformat() == "2023-07-17T16:23:39+00:00"
    assert messages["facebook:345428873810280"]["published_at"].isoformat() == "2021-07-05T21:02:45+00:00"
    captured = [json.loads(line) for line in (corpus / "zeeschuimer/twitter.ndjson").read_bytes().splitlines()]
    assert {f"twitter:{each['data']['rest_id']}" for each in captured} <= messages.keys()
    assert not any(word in project.stored_bytes() for word in (b"msToken", b"device_id", b"verifyFp", b"Mozilla/"))
    assert project.rebuilds_the_same()
