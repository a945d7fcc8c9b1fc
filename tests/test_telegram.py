import gzip
import time
from datetime import UTC, datetime
from email.utils import formatdate
from itertools import pairwise

import pytest
from fake_telegram import post

from layercrawl.demo import pages


def short(triples):
    return {tuple(part.removeprefix("telegram:") for part in triple) for triple in triples}


def test_forwards_replies_mentions_and_links_become_edges(study, telegram):
    video = "https://youtu.be/abcdefghijk"
    telegram.channel(
        "Harbour",
        post(1, links=["Ferry", "ferry", "market/4", video, "https://example.org/a?b=1&c=2", "+15550100123"]),
        post(2, reply_to="https://t.me/Harbour/1"),
        post(3, "Copied", forward="Lighthouse/9", links=["pier", "https://x.com/Gull/status/20"]),
        post(4, forward="hidden", links=["pier"]),
        post(5, forward="a_user"),
        description="Our channel",
    )
    project = study(telegram.config(["harbour"]))
    project.hop("telegram")
    assert short(project.stored_edges()) == {
        ("harbour/1", "mention", "ferry"),
        ("harbour/1", "link", "market/4"),
        ("harbour/1", "link", "youtube:abcdefghijk"),
        ("harbour/2", "reply", "harbour/1"),
        ("harbour/3", "forward", "lighthouse/9"),
        ("harbour/3", "forwarded_link", "pier"),
        ("harbour/3", "forwarded_link", "twitter:20"),
        ("lighthouse/9", "mention", "pier"),
        ("lighthouse/9", "link", "twitter:20"),
        ("harbour/4", "forwarded_link", "pier"),
        ("harbour/5", "forward", "a_user"),
    }
    ties = project.ties()
    assert short(ties) == {
        *(("harbour", "mention", "ferry"), ("harbour", "link", "market"), ("harbour", "reply", "harbour")),
        *(("harbour", "forward", "lighthouse"), ("harbour", "forward", "a_user")),
        *(("harbour", "forwarded_link", "pier"), ("harbour", "forwarded_link", "twitter:gull")),
        *(("lighthouse", "mention", "pier"), ("lighthouse", "link", "twitter:gull")),
    }
    assert ties["telegram:harbour", "forwarded_link", "telegram:pier"] == 2
    assert ties["telegram:harbour", "mention", "telegram:ferry"] == 1
    first = project.nodes("Message")["telegram:harbour/1"]
    assert first["urls"] == ["https://example.org/a?b=1&c=2"]
    assert (first["url"], first["published_at"]) == ("https://t.me/harbour/1", datetime(2026, 1, 1, 12, tzinfo=UTC))
    account = project.nodes()["telegram:harbour"]
    assert [account[name] for name in ("name", "bio", "followers", "hop", "truncated")] == [
        "Harbour",
        "Our channel",
        100,
        1,
        False,
    ]
    assert project.ties("twitter") == {}
    assert set(project.network("twitter")) == {"twitter:gull"}
    assert all("layercrawl" in agent for agent in telegram.agents)


def test_a_link_counts_once_its_message_gains_an_author(study, telegram):
    telegram.channel("harbour", post(1, links=["https://x.com/i/status/20", "ferry"]))
    telegram.channel("ferry", post(1, links=["https://x.com/gull/status/20"]))
    project = study(telegram.config(["harbour"]))
    project.hop()
    assert ("telegram:harbour", "link", "twitter:gull") not in project.ties()
    project.hop()
    assert project.ties()["telegram:harbour", "link", "twitter:gull"] == 1


def test_a_forwards_copy_never_overwrites_the_original(study, telegram):
    telegram.channel("harbour", post(1, "Edited since", links=["ferry"]))
    telegram.channel("ferry", post(1, "As first written", forward="harbour/1"))
    project = study(telegram.config(["harbour"], stop={"hops": 2}))
    project.run()
    assert project.nodes("Message")["telegram:harbour/1"]["text"].startswith("Edited since")


@pytest.mark.parametrize(
    ("window", "limit", "ids", "pages_read", "truncated"),
    [
        (None, None, range(51, 251), 10, True),
        (None, 25, range(226, 251), 2, True),
        (None, 250, range(1, 251), 13, False),
        ({"since": "2026-01-05"}, None, range(5, 251), 13, False),
        ({"since": "2026-08-01", "until": "2026-08-10"}, None, range(213, 223), 2, False),
        ({"since": "2026-08-01", "until": "2026-08-10"}, 3, range(220, 223), 2, True),
        ({"since": "2027-01-01"}, None, range(0), 1, False),
    ],
)
def test_paging_keeps_to_the_window_and_the_limit(study, telegram, window, limit, ids, pages_read, truncated):
    telegram.channel("harbour", *(post(number, links=[f"chan{number}"]) for number in range(1, 251)))
    project = study(telegram.config(["harbour"], connector={"max_messages": limit}, top={"window": window}))
    report = project.hop()
    assert set(project.nodes("Message")) == {f"telegram:harbour/{number}" for number in ids}
    assert len(project.ties()) == len(ids)
    assert len(telegram.requests) == report.layers["telegram"].requests == pages_read
    account = project.nodes()["telegram:harbour"]
    assert account["truncated"] is truncated
    assert ("harbour" in report.layers["telegram"].cut_short) is truncated
    if ids:
        assert account["covered_from"].date() == post(ids[0]).time.date()
        assert account["covered_until"].date() == post(ids[-1]).time.date()


def test_paging_cannot_loop(study, telegram):
    telegram.channel("harbour", *map(post, range(1, 50)))
    telegram.fault = lambda path: (200, pages.history(telegram.channels["harbour"], None))
    project = study(telegram.config(["harbour"]))
    assert project.hop().layers["telegram"].cut_short == {"harbour": "the pages repeat"}
    assert len(telegram.requests) == 2


def test_missing_private_group_and_failed_are_told_apart(study, telegram):
    telegram.cards |= {
        "chat": pages.card("Chat", "1 204 members, 3 online", "View in Telegram"),
        "hidden": pages.card("Hidden", "88 subscribers", "View in Telegram"),
        "helper": pages.card("Helper", "@helper", "Start Bot"),
        "person": pages.card("Person", "@person"),
    }
    changed = pages.page('<section class="tgme_channel_history"><article>New form</article></section>')
    telegram.fault = {"/s/broken": (500, ""), "/s/changed": (200, changed)}.get
    project = study(telegram.config(["chat", "hidden", "helper", "person", "nobody", "broken", "changed", 12345]))
    project.hop()
    found = {a["handle"]: (a["state"], a.get("account_type"), a.get("followers")) for a in project.nodes().values()}
    assert found == {
        "chat": ("private", "group", 1204),
        "hidden": ("private", "channel", 88),
        "helper": ("private", "bot", None),
        "person": ("private", "user", None),
        "nobody": ("missing", None, None),
        "broken": ("failed", None, None),
        "changed": ("failed", None, None),
        "id:12345": ("private", None, None),
    }
    assert all(account["reason"] for account in project.nodes().values())


@pytest.mark.parametrize(
    "trouble",
    [
        (200, pages.card()),
        (503, "", {"Retry-After": "0"}),
        (429, "", {"Retry-After": "86400"}),
        (404, ""),
        (200, pages.page("Log in to this network")),
        lambda handler: None,
    ],
    ids=["ban", "outage", "long wait", "404", "portal", "reset"],
)
def test_throttling_or_an_outage_is_never_an_accounts_outcome(study, telegram, trouble):
    telegram.channel("harbour", post(1, links=["ferry", "nobody"]))
    telegram.channel("ferry")
    project = study(telegram.config(["harbour"], stop={"hops": 2}))
    project.hop()
    telegram.fault = lambda path: trouble
    report = project.run().hops[-1]
    assert report.is_open and report.pending == {"telegram": 2}
    assert project.states() == {
        "telegram:harbour": "fetched",
        "telegram:ferry": "selected",
        "telegram:nobody": "selected",
    }
    telegram.fault = lambda path: None
    project.run()
    assert project.fetched() == {"harbour": 1, "ferry": 2}
    assert project.states()["telegram:nobody"] == "missing"


def test_run_can_wait_out_an_outage(study, telegram, monkeypatch):
    monkeypatch.setattr("layercrawl.project.RETRY_AFTER_PAUSE", 0.01)
    telegram.channel("harbour")
    telegram.fault = lambda path: (503, "") if len(telegram.requests) <= 8 else None
    project = study(telegram.config(["harbour"]))
    assert [hop.hop for hop in project.run(wait=True).hops] == [1]
    assert project.fetched() == {"harbour": 1}


def test_a_ban_that_lifts_at_once_does_not_make_a_channel_missing(study, telegram):
    telegram.channel("harbour")
    telegram.fault = lambda path: (200, pages.card()) if len(telegram.requests) == 1 else None
    project = study(telegram.config(["harbour"]))
    project.hop()
    assert project.fetched() == {"harbour": 1}


def test_one_hiccup_while_a_missing_name_is_confirmed_does_not_make_it_failed(study, telegram):
    telegram.fault = lambda path: (503, "") if path == "/nobody" and telegram.requests.count(path) == 2 else None
    project = study(telegram.config(["nobody"]))
    project.hop()
    assert project.states() == {"telegram:nobody": "missing"}


def test_other_layers_go_on_past_a_paused_one_which_resumes_mid_channel(study, telegram):
    telegram.channel("harbour", *map(post, range(1, 50)), post(50, links=["ferry"]))
    telegram.channel("ferry")
    config = telegram.config(["harbour"], stop={"hops": 2})
    config["seeds"]["g"] = ["a"]
    config["layers"]["g"] = {"connector": {"type": "edgelist", "path": "e.csv"}, "stop": {"hops": 9}}
    project = study(config, {"e.csv": "source,target\na,b\nb,c\n"})
    telegram.fault = lambda path: (503, "") if len(telegram.requests) > 1 else None
    assert "throttling" in project.run().stopped["telegram"]
    assert project.fetched() == {"a": 1, "b": 2, "c": 3}
    assert project.states()["telegram:harbour"] == "selected"
    telegram.fault = lambda path: None
    project.run()
    assert project.fetched() == {"a": 1, "b": 2, "c": 3, "harbour": 4, "ferry": 5}
    assert telegram.requests.count("/s/harbour") == 1
    assert len(project.nodes("Message")) == 51
    before = project.everything()
    project.rebuild()
    assert project.everything() == before


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_honoured(study, telegram, as_date):
    telegram.channel("harbour")

    def busy(path):
        wait = formatdate(time.time() + 3, usegmt=True) if as_date else "2"
        return (429, "", {"Retry-After": wait}) if len(telegram.requests) == 1 else None

    telegram.fault = busy
    project = study(telegram.config(["harbour"]))
    project.hop()
    assert project.fetched() == {"harbour": 1}
    assert telegram.times[1] - telegram.times[0] >= 1.9


def test_pace_and_concurrency_are_never_exceeded(study, telegram):
    names = [telegram.channel(f"chan{number}").name for number in range(20)]
    telegram.latency = lambda: 0.3
    study(telegram.config(names, connector={"requests_per_second": 20, "concurrency": 3})).hop()
    assert telegram.most_in_flight == 3
    telegram.times.clear()
    telegram.latency = lambda: 0
    study(telegram.config(names, connector={"requests_per_second": 10, "concurrency": 8})).hop()
    assert telegram.times[-1] - telegram.times[0] >= 1.7
    assert sum(later - earlier < 0.03 for earlier, later in pairwise(telegram.times)) <= 2


def test_endless_huge_and_cut_off_replies_end_as_outcomes(study, telegram):
    def stall(handler):
        handler.reply(200, "<html>", {"Content-Length": 999})
        time.sleep(1.5)

    whole = pages.history(telegram.channel("halved", *map(post, range(1, 5))), None)
    telegram.fault = {
        "/s/stalled": stall,
        "/s/bomb": (200, gzip.compress(b" " * 50_000_000), {"Content-Encoding": "gzip"}),
        "/s/halved": lambda handler: handler.reply(
            200, whole[: whole.index('data-post="halved/3')], {"Content-Length": len(whole)}
        ),
    }.get
    project = study(telegram.config(["stalled", "bomb", "halved"], connector={"timeout": "1s", "retries": 1}))
    layer = project.hop().layers["telegram"]
    assert layer.failed == {"stalled": "no whole reply within 1 s", "bomb": "the reply is larger than 20 MB"}
    assert layer.cut_short == {"halved": "the reply was cut off"}
    assert set(project.nodes("Message")) == {"telegram:halved/1", "telegram:halved/2"}


def test_a_page_cut_off_once_is_fetched_again_whole(study, telegram):
    whole = pages.history(telegram.channel("harbour", *map(post, range(1, 5))), None)
    telegram.fault = lambda path: (200, whole[:900]) if len(telegram.requests) == 1 else None
    project = study(telegram.config(["harbour"]))
    assert not project.hop().layers["telegram"].cut_short
    assert len(project.nodes("Message")) == 4


def test_an_older_page_that_fails_keeps_the_newer_ones(study, telegram):
    telegram.channel("harbour", *map(post, range(1, 50)))
    telegram.fault = lambda path: (500, "") if "before" in path else None
    project = study(telegram.config(["harbour"]))
    assert "HTTP 500" in project.hop().layers["telegram"].cut_short["harbour"]
    assert len(project.nodes("Message")) == 20
