"""What every platform's connector has to do."""

import pytest
from fake_platforms import SECRET, SOCIAL, FakeWeb, day

from layercrawl import ConfigError


def over(fakes):
    def decorate(test):
        return pytest.mark.parametrize("fake", fakes, ids=lambda fake: fake.layer, indirect=True)(test)

    return decorate


@pytest.fixture
def fake(request):
    with request.param() as running:
        yield running


def texts(project):
    return sorted(row[0][:6] for row in project.rows("MATCH (m:Message) WHERE m.fetched_at IS NOT NULL RETURN m.text"))


@over([*SOCIAL, FakeWeb])
def test_all_pages_are_read_and_no_secret_is_kept(study, fake):
    project, harbour = study(fake.config("harbour")), fake.key("harbour")
    project.hop()
    account = project.nodes()[harbour]
    assert (account["state"], account["name"], account["bio"], account["seed"]) == (
        "fetched",
        "Harbour",
        "About harbour",
        True,
    )
    assert account["truncated"] == (fake.layer == "web") and account["covered_until"] == day(5)
    assert texts(project) == [f"Post {number}" for number in range(1, 6)]
    assert set(project.ties()) == {
        (harbour, "link", "telegram:lighthouse"),
        *[(harbour, "mention", fake.key("ferry"))] * fake.has_mentions,
        *((harbour, "follow", fake.key(name)) for name in ("ferry", "pier", "dock") if fake.has_follows),
    }
    assert not any("followers" in path.lower().partition("?")[0] for path in fake.requests)
    stored = project.stored_bytes()
    assert SECRET.encode() not in stored and SECRET[::-1].encode() not in stored
    assert project.rebuilds_the_same()


@over([*SOCIAL, FakeWeb])
def test_the_window_and_the_limit_hold(study, fake):
    project = study(fake.config("harbour", top={"window": {"since": "2026-01-02", "until": "2026-01-04"}}))
    project.hop()
    assert texts(project) == ["Post 2", "Post 3", "Post 4"] and not project.nodes()[fake.key("harbour")]["truncated"]
    project = study(fake.config("harbour", max_messages=3))
    assert "max_messages (3)" in project.hop().layers[fake.layer].cut_short[fake.seed("harbour")]
    assert texts(project) == ["Post 3", "Post 4", "Post 5"]


@over(SOCIAL)
def test_a_missing_account_is_data_and_the_next_hop_goes_on(study, fake):
    project = study(fake.config("harbour", "nobody"))
    project.hop()
    project.hop()
    states = project.states()
    assert states[f"{fake.layer}:{fake.seed('nobody')}"] == ("private" if fake.layer == "instagram" else "missing")
    assert states[fake.key("ferry")] == "fetched" and SECRET.encode() not in project.stored_bytes()


@over([*SOCIAL, FakeWeb])
@pytest.mark.parametrize("trouble", ["throttling", "outage"])
def test_trouble_of_all_pauses_and_blames_nobody(study, fake, trouble):
    project = study(fake.config("harbour", retries=0))
    reply = fake.throttled if trouble == "throttling" else (503, "<html>Down</html>")
    fake.fault = lambda path: (*reply, {"Retry-After": "0.01"}) if len(fake.requests) > 2 else None
    assert project.hop().is_open and project.nodes()[f"{fake.layer}:{fake.seed('harbour')}"]["state"] == "selected"
    fake.fault = lambda path: None
    assert not project.hop().is_open and len(texts(project)) == 5


@over(SOCIAL)
@pytest.mark.parametrize("body", [b'{"data": [{"id"', [["changed"]], {"changed": 1}], ids=["cut", "list", "object"])
def test_a_malformed_reply_is_a_failure_and_never_an_empty_account(study, fake, body):
    project, answer = study(fake.config("harbour", "dock", retries=0)), fake.answer
    fake.answer = lambda call: (200, body) if "dock" in repr(call) else answer(call)
    report = project.hop().layers[fake.layer]
    assert list(report.failed) == [fake.seed("dock")] and len(texts(project)) == 5
    fake.answer = lambda call: (200, body) if "Post 3" in repr(whole := answer(call)) else whole
    project = study(fake.config("harbour", retries=0))
    assert "posts: a reply that" in project.hop().layers[fake.layer].cut_short[fake.seed("harbour")]
    assert texts(project) == ["Post 4", "Post 5"]


@over(SOCIAL)
def test_pages_that_repeat_end(study, fake):
    project, answer, first = study(fake.config("harbour")), fake.answer, []

    def looping(call):
        reply = answer(call)
        first.extend([reply] * ("Post 5" in repr(reply)))
        return first[0] if "Post 3" in repr(reply) else reply

    fake.answer = looping
    assert project.hop().layers[fake.layer].cut_short == {fake.seed("harbour"): "posts: the pages repeat"}


@over(SOCIAL[:4])
def test_followers_are_read_on_request_and_lists_are_capped(study, fake):
    with pytest.raises(ConfigError, match="Add `followers` to `read`"):
        study(fake.config("ferry", layer={"sampler": {"type": "snowball", "direction": "in"}})).check()
    project = study(fake.config("harbour", "dock", read=["follows", "followers"], max_list=2))
    gaps = "follows: max_list (2) reached; followers: hidden, though the profile counts 7"
    assert project.hop().layers[fake.layer].cut_short == {fake.seed("harbour"): gaps}
    assert project.ties() == {(fake.key("harbour"), "follow", fake.key(name)): 1 for name in ("ferry", "pier", "dock")}


@over(SOCIAL[:4])
def test_a_searchs_authors_are_seeds_and_it_runs_once(study, fake):
    login = {"handle": "me.test", "app_password": SECRET, "pds": fake.url} if fake.layer == "bluesky" else {}
    where = {"search_on": fake.domain} if fake.layer == "mastodon" else {}
    config = fake.config({"hashtag": "boats"}, layer={"sampler": "none"}, **login, **where)
    project = study(config)
    assert project.check() == {fake.layer: 1} and project.dry_run()[fake.layer].searches == ["#boats"]
    assert list(project.hop().layers[fake.layer].searched) == ["#boats"]
    found = {
        key: (node["state"], node["found_by"], node["hop"]) for key, node in project.nodes().items() if node.get("seed")
    }
    assert found == {fake.key(name): ("fetched", "#boats", 1) for name in ("pier", "ferry", "harbour")}
    requests = len(fake.requests)
    assert project.hop().hop is None and len(fake.requests) == requests
    config["seeds"][fake.layer] = [fake.seed("dock")]
    project.configure(config)
    project.hop()
    assert project.nodes()[fake.key("pier")]["seed"] and SECRET.encode() not in project.stored_bytes()
    assert project.rebuilds_the_same()


@over(SOCIAL[:2])
def test_who_has_opted_out_is_left_out_and_counted(study, fake):
    fake.follows["harbour"] = ["shy", "ferry"]
    project = study(fake.config("harbour"))
    assert "1 account left out, having opted out" in project.cli("hop").stdout
    assert fake.key("shy") not in project.states() and b"Shy" not in project.stored_bytes()
    project = study(fake.config("shy"))
    assert project.hop().layers[fake.layer].opted_out == 1
    assert list(project.states().values()) == ["private"] and b"About shy" not in project.stored_bytes()
    project = study(fake.config("shy", honour_opt_outs=False))
    project.hop()
    assert project.states() == {fake.key("shy"): "fetched"}
