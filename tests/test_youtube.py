import json
from datetime import UTC, datetime, timedelta
from itertools import permutations

import pytest
from fake_telegram import post
from fake_youtube import KEY, channel_id, key_of, video_id, watch

from layercrawl import ConfigError
from layercrawl.connectors.pauses import Quota
from layercrawl.demo.youtube import error
from layercrawl.replay import applying


def test_the_papers_case_crosses_to_youtube_and_back_with_no_youtube_seed(study, telegram, youtube):
    telegram.channel("harbour", post(1, forward="ferry/1", links=[watch("gull", 1)]))
    telegram.channel("ferry", post(1, links=[watch("gull", 1)]))
    telegram.channel("pier")
    youtube.channel("gull", "An old one", "More at t.me/pier.", description="Also https://t.me/ferry")
    project = study(youtube.beside(telegram.config(["harbour"])))
    project.hop("telegram")
    assert youtube.requests == []
    assert "youtube" not in {key.partition(":")[0] for key in project.network()}
    assert "ties are missing for 1 linked message" in project.notes.text
    assert project.dry_run("youtube")["youtube"].untraced == 1
    assert project.hop("youtube").hop == 2
    project.hop("telegram")
    gull = project.nodes()[key_of("gull")]
    assert (gull["hop"], gull["parent"], gull["followers"], gull["source"]) == (
        2,
        "telegram:harbour",
        100,
        "youtube api",
    )
    assert project.fetched() == {"harbour": 1, channel_id("gull"): 2, "ferry": 3, "pier": 3}
    assert project.ties() == {
        ("telegram:harbour", "forward", "telegram:ferry"): 1,
        ("telegram:harbour", "forwarded_link", key_of("gull")): 1,
        ("telegram:ferry", "link", key_of("gull")): 1,
        (key_of("gull"), "link", "telegram:pier"): 1,
        (key_of("gull"), "profile_link", "telegram:ferry"): 1,
    }
    video = project.nodes("Message")[f"youtube:{video_id('gull', 2)}"]
    assert (video["views"], video["published_at"].day, "state" in video) == (2, 2, False)
    assert KEY.encode() not in project.stored_bytes()
    assert project.rebuilds_the_same()


def test_videos_are_traced_fifty_to_a_call_and_once_only(study, telegram, youtube):
    youtube.channel("gull", *["Nothing"] * 119, f"See {watch('tern', 1)}")
    youtube.channel("tern", "Never reached")
    links = [watch("gull", number) for number in range(1, 121)]
    telegram.channel(
        "harbour", post(1, links=[*links, watch("deleted", 1)]), post(2, "Off topic", links=[watch("tern", 1)])
    )
    project = study(
        youtube.beside(telegram.config(["harbour"], filter={"keywords": "message"}, top={"stop": {"hops": 1}}))
    )
    assert project.run().hops[0].layers["youtube"].traced == {"fetched": 120, "missing": 1}
    assert project.run().hops == []
    assert youtube.resources() == ["videos"] * 3
    assert project.ties() == {("telegram:harbour", "link", key_of("gull")): 1}
    assert project.nodes("Message")[f"youtube:{video_id('deleted', 1)}"]["state"] == "missing"
    assert project.nodes()[key_of("gull")]["name"] == "Gull"


def test_featured_channels_and_public_subscriptions(study, youtube):
    many = [f"other{number}" for number in range(60)]
    for name in many:
        youtube.channel(name, description=f"About {name}")
    youtube.channel("gull", featured=["tern"], subscriptions=many)
    youtube.channel("tern")
    project = study(youtube.config([channel_id("gull"), channel_id("tern"), channel_id("gone"), "nobody"]))
    project.hop()
    assert youtube.resources().count("channels") == 2
    assert project.stored_edges() == {(key_of("gull"), "feature", key_of("tern"))} | {
        (key_of("gull"), "follow", key_of(name)) for name in many
    }
    nodes = project.nodes()
    assert [
        (nodes[key_of(name)]["subscriptions_public"], nodes[key_of(name)]["truncated"]) for name in ("gull", "tern")
    ] == [
        (True, False),
        (False, False),
    ]
    assert nodes[key_of("other7")]["bio"] == "About other7"
    assert (nodes[key_of("gone")]["state"], nodes["youtube:@nobody"]["state"]) == ("missing", "missing")


@pytest.mark.parametrize(
    ("window", "limit", "numbers", "truncated"),
    [(None, 70, range(61, 131), True), ({"since": "2026-03-01", "until": "2026-03-31"}, None, range(60, 91), False)],
)
def test_uploads_keep_to_the_window_and_the_limit(study, youtube, window, limit, numbers, truncated):
    youtube.channel("gull", *["Text"] * 130)
    project = study(youtube.config(["gull"], window=window, connector={"max_messages": limit}))
    project.hop()
    assert sorted(video["views"] for video in project.nodes("Message").values()) == list(numbers)
    assert project.nodes()[key_of("gull")]["truncated"] == truncated
    assert youtube.resources().count("playlistItems") == 2


def test_an_old_video_ties_its_linker_to_its_channel_but_its_own_links_do_not_count(study, telegram, youtube):
    youtube.channel("gull", "https://t.me/ferry")
    telegram.channel("harbour", post(40, links=[watch("gull", 1)]))
    project = study(youtube.beside(telegram.config(["harbour"], top={"window": {"since": "2026-02-01"}})))
    project.hop()
    assert set(project.ties()) == {("telegram:harbour", "link", key_of("gull"))}


SPELLINGS = ["youtube.com/@Gull", "youtube.com/user/SeaGull", f"youtube.com/channel/{channel_id('gull')}"]


@pytest.mark.parametrize("order", [*[*permutations(SPELLINGS)][::2], SPELLINGS[:1] * 3])
@pytest.mark.parametrize("together", [True, False])
def test_every_spelling_ends_as_one_node_whichever_came_first(study, telegram, youtube, order, together):
    youtube.channel("gull", "https://t.me/ferry", username="seagull")
    telegram.channel("harbour", *(post(at + 1, links=[link]) for at, link in enumerate(order)))
    config = youtube.beside(telegram.config(["harbour"], sampler="none"))
    project = study(config)
    for upto in [3] if together else [1, 2, 3]:
        project.configure(config | {"seeds": {"telegram": ["harbour"], "youtube": [{"Gull Ltd": list(order[:upto])}]}})
        project.hop()
    assert [key for key in project.nodes() if key.startswith("youtube")] == [key_of("gull")]
    assert project.ties() == {
        ("telegram:harbour", "link", key_of("gull")): 3,
        (key_of("gull"), "link", "telegram:ferry"): 1,
    }
    assert project.rows("MATCH (actor)-[:CONTROLS]->(a) RETURN actor.name, a.key, a.hop") == [
        ["Gull Ltd", key_of("gull"), 1]
    ]
    assert project.rows("MATCH ()-[e:PRODUCTION]->(:Message {layer: 'youtube'}) RETURN count(e)") == [[1]]
    assert project.hop().hop is None
    assert not together or youtube.resources().count("playlistItems") == 1


def test_a_handle_that_changed_hands_merges_no_channels(study, youtube):
    youtube.channel("gull", featured=["tern"])
    project = study(youtube.config(["@gull"]))
    project.hop()
    youtube.channel("tern")
    youtube.channels[channel_id("tern")].handle = "gull"
    project.hop()
    assert project.fetched() == {channel_id("gull"): 1, channel_id("tern"): 2}


def test_a_custom_address_is_tried_as_a_handle_and_marked_as_a_guess(study, youtube):
    youtube.channel("gull")
    project = study(youtube.config(["youtube.com/c/Gull", "youtube.com/c/Unknown"]))
    project.hop()
    assert project.nodes()[key_of("gull")]["guessed_from"] == "c:gull"
    assert project.states()["youtube:c:unknown"] == "failed"


def test_a_video_as_a_seed_stands_for_its_channel(study, youtube):
    youtube.channel("gull", "One", subscribers=1)
    config = youtube.config("s.csv", filter={"min_followers": 50})
    project = study(config, {"s.csv": f"name,url,party\nGull Ltd,{watch('gull', 1)},Green\n"})
    project.run()
    for _ in range(2):
        gull = project.nodes()[key_of("gull")]
        assert (gull["hop"], gull["seed"], gull["party"], gull.get("rejected")) == (1, True, "Green", None)
        assert project.rows("MATCH (actor)-[:CONTROLS]->(a) RETURN actor.name, a.key") == [["Gull Ltd", key_of("gull")]]
        project.configure(config | {"seeds": {"youtube": ["s.csv", "nobody"]}})
        project.hop()
    assert project.rebuilds_the_same()


def test_quota_is_counted_across_runs_while_other_layers_go_on(study, telegram, youtube, monkeypatch):
    names = ["gull", "tern", "skua"]
    for name in names:
        youtube.channel(name, "https://t.me/harbour")
    telegram.channel(
        "harbour", post(1, links=["ferry", *(f"youtube.com/channel/{channel_id(name)}" for name in names)])
    )
    telegram.channel("ferry", post(1, links=["pier"]))
    telegram.channel("pier", post(1, links=[watch("gone", 1)]))
    config = youtube.beside(telegram.config(["harbour"], top={"stop": {"hops": 5}}), connector={"daily_quota": 7})
    project = study(config)
    said = project.cli("run").stdout
    assert "2 accounts pending: the day's quota of 7 units is spent; it is renewed at 20" in said
    assert {"harbour", "ferry", "pier"} < set(project.fetched())
    assert sorted(state for key, state in project.states().items() if "youtube" in key) == [
        "fetched",
        "selected",
        "selected",
    ]
    report = project.hop("youtube")
    assert len(youtube.requests) == 7
    resets = report.waiting["youtube"]
    assert (resets.hour, resets.minute, resets.tzinfo.key) == (0, 0, "America/Los_Angeles")
    assert timedelta(0) < resets - datetime.now(UTC) <= timedelta(hours=25)

    monkeypatch.setattr(Quota, "today", lambda _: "tomorrow")
    project.run()
    assert len(project.fetched()) == 6
    assert len(youtube.requests) == len(set(youtube.requests)) == 14
    monkeypatch.setattr(applying, "BATCH_SIZE", 1)
    assert project.rebuilds_the_same()


def test_a_layer_that_had_nobody_goes_on_with_what_the_paused_one_found(study, telegram, youtube):
    telegram.channel("harbour")
    for name in ("gull", "tern"):
        youtube.channel(name, "https://t.me/harbour")
    config = youtube.beside(telegram.config([], top={"stop": {"hops": 5}}), connector={"daily_quota": 6})
    project = study(config | {"seeds": {"youtube": [channel_id("gull"), channel_id("tern")]}})
    assert "quota" in project.run().stopped["youtube"]
    assert project.fetched()["harbour"] == 2


@pytest.mark.parametrize(
    ("answer", "says"),
    [
        (error(403, "quotaExceeded"), "quota is spent; it is renewed at"),
        (error(403, "accessNotConfigured"), "not enabled"),
        ((400, {"error": {"message": KEY, "details": [{"reason": "API_KEY_INVALID"}]}}), "refuses the `api_key`"),
        ((*error(403, "rateLimitExceeded"), {"Retry-After": "0.01"}), "throttling"),
        (error(503, "backendError"), "out of reach"),
        ((200, "<html>A proxy's login page</html>"), "out of reach"),
    ],
)
def test_trouble_with_the_api_is_never_a_channels_outcome(study, youtube, answer, says):
    youtube.channel("gull", "One")
    youtube.fault = lambda path: answer
    project = study(youtube.config(["gull"]))
    assert says in project.hop().paused["youtube"]
    assert project.states() == {"youtube:@gull": "selected"}
    youtube.fault = lambda path: None
    project.hop()
    assert project.fetched() == {channel_id("gull"): 1}


def test_a_part_that_fails_or_loops_is_recorded_and_the_rest_is_kept(study, youtube):
    youtube.channel("gull", "One", featured=["tern"])
    endless = 200, {"items": [], "nextPageToken": "again"}
    youtube.fault = lambda path: error(500, "backendError") if "playlist" in path else "subscr" in path and endless
    project = study(youtube.config(["gull"]))
    project.hop()
    gull = project.nodes()[key_of("gull")]
    assert (gull["truncated"], gull["reason"]) == (
        True,
        "uploads: HTTP 500 backendError; subscriptions: the pages repeat",
    )
    assert len(project.stored_edges()) == 1


def test_without_a_key_feeds_and_oembed_still_give_one_node(study, telegram, youtube):
    youtube.channel("gull", *["https://t.me/ferry"] * 20)
    youtube.channel("tern", "One")
    links = [
        watch("gull", 1),
        watch("tern", 1),
        watch("gone", 1),
        SPELLINGS[2],
        f"youtube.com/channel/{channel_id('gone')}",
    ]
    telegram.channel("harbour", post(1, links=links))
    project = study(
        youtube.beside(
            telegram.config(["harbour"], sampler="none", top={"stop": {"hops": 2}}), connector={"api_key": None}
        )
    )
    project.run()
    nodes = project.nodes()
    gull = nodes[key_of("gull")]
    assert (gull["aliases"], gull["truncated"], gull["source"]) == (["youtube:@gull"], True, "youtube feed")
    assert project.ties()[key_of("gull"), "link", "telegram:ferry"] == 15
    assert project.ties()["telegram:harbour", "link", key_of("gull")] == 1
    assert "api_key" in nodes["youtube:@tern"]["reason"]
    assert nodes[key_of("gone")]["state"] == "failed"  # a feed's 404 proves nothing


def test_a_key_that_is_not_set_stops_only_its_own_layer(study, telegram, youtube):
    telegram.channel("harbour", post(1, links=["ferry"]))
    project = study(youtube.beside(telegram.config(["harbour"]), connector={"api_key": "${NOT_SET_ANYWHERE}"}))
    project.hop("telegram")
    assert len(project.ties()) == 1
    with pytest.raises(ConfigError, match=r"layers\.youtube\.connector\.api_key: NOT_SET_ANYWHERE is not set"):
        project.hop()


def test_real_replies_of_the_api(study, youtube, corpus):
    def real(name):
        return (corpus / "youtube" / "api" / f"{name}.json").read_bytes()

    def answer(call):
        if call.path[-1] == "playlistItems":
            return 200, real("playlistItems_page2_last" if "pageToken" in call.query else "playlistItems_page1")
        if call.path[-1] == "channels":
            return 200, real("channels_google_developers" if "forHandle" in call.query else "channels_no_items_key")
        files = {
            "videos": "videos_50_ids",
            "channelSections": "channelSections",
            "subscriptions": "subscriptions_public",
        }
        return 200, real(files[call.path[-1]])

    youtube.answer = answer
    linked = json.loads(real("videos_50_ids"))["items"]
    seeds = ["@GoogleDevelopers", "user:nobody", *(f"youtu.be/{video['id']}" for video in linked)]
    project = study(youtube.config(seeds, connector={"read": ["uploads", "featured", "subscriptions"]}))
    project.hop()
    nodes, videos = project.nodes(), project.nodes("Message")
    channel = nodes["youtube:UC_x5XG1OV2P6uZZ5FSM9Ttw"]
    assert (channel["name"], channel["followers"], channel["country"]) == ("Google for Developers", 2_300_000, "US")
    assert nodes["youtube:user:nobody"]["state"] == "missing"
    assert sum(kind == "follow" for _, kind, _ in project.stored_edges()) == 33
    entries = [item for name in ("page1", "page2_last") for item in json.loads(real(f"playlistItems_{name}"))["items"]]
    public = {
        f"youtube:{item['contentDetails']['videoId']}" for item in entries if "videoOwnerChannelId" in item["snippet"]
    }
    authors = dict(project.rows("MATCH (a)-[:PRODUCTION]->(m {layer: 'youtube'}) RETURN m.key, a.key"))
    assert {key for key, author in authors.items() if author == channel["key"]} == public
    assert videos["youtube:-ExPO-FCKQA"]["published_at"] == datetime(2023, 3, 1, 16, tzinfo=UTC)
    for video in linked:
        assert authors[f"youtube:{video['id']}"] == f"youtube:{video['snippet']['channelId']}"
        assert videos[f"youtube:{video['id']}"]["title"] == video["snippet"]["title"]


@pytest.mark.parametrize(
    ("name", "says"), [("403_accessNotConfigured", "not enabled"), ("400_keyInvalid_old", "api_key")]
)
def test_real_errors_of_the_api(study, youtube, corpus, name, says):
    youtube.fault = lambda path: (int(name[:3]), (corpus / "youtube" / "api" / f"error_{name}.json").read_bytes())
    assert says in study(youtube.config(["gull"])).hop().paused["youtube"]


def test_real_feeds(study, youtube, corpus):
    files = {"google": "feedjira_sample", "redakciya": "redakciya_2019"}
    bodies = {user: (corpus / "youtube" / "feeds" / f"{name}.xml").read_bytes() for user, name in files.items()}
    youtube.answer = lambda call: (200, bodies[call.query["user"]]) if "user" in call.query else (401, "Unauthorized")
    project = study(youtube.config([f"user:{user}" for user in files], connector={"api_key": None}))
    project.hop()
    assert project.nodes()["youtube:UCK8sQmJBp8GCxrOtXWBpyEA"]["aliases"] == ["youtube:user:google"]
    assert project.nodes("Message")["youtube:5shykyfmb28"]["views"] == 251_497
    assert sum("fetched_at" in video and "views" in video for video in project.nodes("Message").values()) == 30
    assert {target.partition(":")[0] for _, _, target in project.stored_edges()} >= {
        "telegram",
        "instagram",
        "facebook",
        "twitter",
    }
