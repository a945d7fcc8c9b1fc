from collections import Counter

import pytest
from fake_telegram import post

from layercrawl.replay import applying


def test_a_second_username_and_a_numeric_id_end_as_one_node(study, telegram):
    telegram.channel("harbour", post(1, links=["boats/1", "c/77/1"]), post(2, links=["boats", "c/77"]))
    telegram.channel("Ferry", post(1, links=["harbour"]), also=["boats"], number=77)
    telegram.channel("pier", post(1, links=["BOATS/1", "c/77", "ferry"]))
    project = study(telegram.config([{"Ferry Ltd": "boats"}, "harbour"]))
    project.hop()
    project.configure(telegram.config([{"Ferry Ltd": "boats"}, "harbour", "pier"]))
    project.hop()
    assert project.fetched() == {"ferry": 1, "harbour": 1, "pier": 2}
    assert len(project.nodes()) == 3
    assert project.nodes()["telegram:ferry"]["aliases"] == ["telegram:boats", "telegram:id:77"]
    assert set(project.nodes("Message")) == {
        f"telegram:{key}" for key in ("ferry/1", "harbour/1", "harbour/2", "pier/1")
    }
    assert project.ties() == {
        ("telegram:ferry", "mention", "telegram:harbour"): 1,
        **{
            (f"telegram:{source}", kind, "telegram:ferry"): 1
            for source in ("harbour", "pier")
            for kind in ("link", "mention")
        },
    }
    assert project.rows("MATCH (actor)-[:CONTROLS]->(a) RETURN actor.name, a.key, a.seed") == [
        ["Ferry Ltd", "telegram:ferry", True]
    ]
    assert project.hop().hop is None


def test_two_channels_never_merge_through_a_name_that_changed_hands(study, telegram):
    telegram.channel("harbour", post(1, links=["newcomer"]), number=1)
    project = study(telegram.config(["harbour"]))
    project.hop()
    telegram.channel("harbour", post(1, "Another channel's"), also=["newcomer"], number=2)
    project.hop()
    assert project.fetched() == {"harbour": 1, "id:2": 2}
    assert project.nodes("Message")["telegram:id:2/1"]["text"] == "Another channel's"
    assert project.nodes("Message")["telegram:harbour/1"]["text"].startswith("A message")


def test_a_renamed_channel_takes_its_messages_and_ties_along(study, telegram):
    telegram.channel("harbour", post(1, links=["port"], album=[1, 2]), number=1)
    telegram.channel("ferry", post(1, links=["harbour/2"]))
    project = study(telegram.config(["harbour", "ferry"]))
    project.hop()
    telegram.channel("port", post(3), number=1)
    project.hop()
    assert project.fetched() == {"port": 1, "ferry": 1}
    assert set(project.nodes("Message")) == {"telegram:port/1", "telegram:port/3", "telegram:ferry/1"}
    assert ("telegram:ferry/1", "link", "telegram:port/1") in project.stored_edges()
    assert set(project.ties()) == {
        ("telegram:ferry", "link", "telegram:port"),
        ("telegram:port", "mention", "telegram:port"),
    }


def test_links_to_an_albums_members_lead_to_the_album(study, telegram):
    telegram.channel("before", post(1, links=["album/6"]))
    telegram.channel("album", post(5, album=[5, 6, 7], links=["after"]))
    telegram.channel("after", post(1, forward="album/7"))
    project = study(telegram.config(["before"], stop={"hops": 3}))
    project.run()
    assert {target for _, _, target in project.stored_edges()} == {"telegram:album/5", "telegram:after"}
    assert len(project.nodes("Message")) == 3


def test_an_albums_member_linked_under_a_second_name(study, telegram):
    telegram.channel("harbour", post(1, links=["boats/2"]))
    telegram.channel("ferry", post(1, album=[1, 2]), also=["boats"])
    project = study(telegram.config(["harbour"], stop={"hops": 2}))
    project.run()
    assert project.stored_edges() == {("telegram:harbour/1", "link", "telegram:ferry/1")}


def ties_from_edges(project):
    """The design's definition, worked out apart from the product's Cypher."""
    accounts, messages = project.nodes(), project.nodes("Message")
    authors = dict(project.rows("MATCH (a)-[:PRODUCTION]->(m) RETURN m.key, a.key"))
    kept = project.rows("MATCH (m:Message)-[e:CURATION]->(x) WHERE e.rejected IS NULL RETURN m.key, e.kind, x.key")
    counted = {
        (source, kind, authors.get(target, target))
        for source, kind, target in kept
        if "rejected" not in messages[source]
    }
    ties = Counter((authors[source], kind, target) for source, kind, target in counted)
    return {tie: weight for tie, weight in ties.items() if not any("rejected" in accounts[end] for end in tie[::2])}


@pytest.mark.parametrize("seed", [1, 2, 3, 5])
def test_a_tangled_world_comes_out_the_same_however_it_is_batched(study, telegram, monkeypatch, seed):
    telegram.tangled_world(seed, size=30)
    rules = {"min_followers": 150, "keywords": ["harbour"], "edges": ["edge.kind <> 'link'"]} if seed in (2, 3) else {}
    project = study(
        telegram.config([f"other{n}" for n in range(7)], filter=rules, stop={"hops": 9}, connector={"concurrency": 6})
    )
    project.run()
    assert len(project.fetched()) > 7
    assert all(name.startswith("chan") for name in project.fetched())
    assert project.ties() == ties_from_edges(project)
    assert project.rows("MATCH (m:Message) WHERE COUNT { ()-[:PRODUCTION]->(m) } <> 1 RETURN m.key") == []
    for label in ("Account", "Message"):
        assert project.rows(f"MATCH (alias:_{label}Alias), (n:{label} {{key: alias.key}}) RETURN n.key") == []
    live = project.everything()
    monkeypatch.setattr(applying, "BATCH_SIZE", 1)
    project.rebuild()
    assert project.everything() == live


def test_a_samplers_state_and_its_trail_survive_a_new_name(study, telegram):
    telegram.channel("harbour", post(1, links=["first", "second", "third"]), number=1)
    for name in ("first", "second", "third"):
        telegram.channel(name, post(1, links=[f"{name}_next"]))
    config = telegram.config(["harbour"], sampler={"type": "forest_fire", "p_burn": 0, "per_hop": 1})
    project = study(config)
    project.hop()
    project.hop()
    draw = project.nodes()["telegram:harbour"]["draw"]
    telegram.channel("port", post(2), number=1)
    project.configure(config | {"seeds": {"telegram": ["port"]}})
    for _ in range(3):
        project.hop()
    nodes = project.nodes()
    assert nodes["telegram:port"]["draw"] == draw
    assert {nodes[f"telegram:{name}"].get("parent") for name in ("first", "second", "third")} == {"telegram:port"}
    assert project.rebuilds_the_same()
