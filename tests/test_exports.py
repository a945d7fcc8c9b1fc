"""What an export holds, by its level and options. test_formats.py has how it is written."""

import json
import random
from collections import Counter
from datetime import date
from itertools import combinations

import networkx as nx
import pandas as pd
import pytest
from known_world import FAR, FERRY, GONE, HARBOUR, OTHER, PIER, SPAM, STUDIO, TIES, VIDEO
from studies import edge_list, edges_csv, one_layer

from layercrawl import ConfigError
from layercrawl.graph import paging
from layercrawl.links.web import outlet, page


def ties(project, **options):
    rows = project.edges(**options)[["source", "kind", "target", "weight"]].values.tolist()
    found = {tuple(row[:3]): row[3] for row in rows}
    assert len(found) == len(rows)
    return found


def among(*keys):
    return {tie: weight for tie, weight in TIES.items() if {tie[0], tie[2]} <= set(keys)}


def test_layer_kind_hop_and_fetched(known):
    assert ties(known) == TIES
    assert ties(known, kind=["follow", "reply"]) == {(STUDIO, "follow", OTHER): 1, (PIER, "reply", PIER): 1}
    for options, keys in [
        ({"layer": "youtube"}, [STUDIO, OTHER]),
        ({"hop": 0}, [HARBOUR, FERRY, STUDIO]),
        ({"hop": 1}, [HARBOUR, FERRY, STUDIO, PIER, GONE, OTHER]),
        ({"hop": 1, "fetched": True}, [HARBOUR, FERRY, STUDIO]),
        ({"fetched": True, "layer": ["telegram"]}, [HARBOUR, FERRY, PIER]),
    ]:
        assert list(known.to_networkx(**options)) == sorted(keys) == list(known.accounts(**options)["key"])
        assert ties(known, **options) == among(*keys)


def test_a_time_window_counts_ties_anew_and_says_what_it_cannot_know(known):
    assert ties(known, since="2026-01-03", until=date(2026, 1, 4)) == {
        (HARBOUR, "forward", FERRY): 1,
        (FERRY, "forward", HARBOUR): 1,
    }
    exported = known.export(known.folder / "n.graphml", since="2026-01-01")
    assert exported.edges == len(TIES) - 1
    assert exported.caveats == [
        "The time window leaves out what has no date, from these ties: 1 follow.",
        "The time window was not read in full for 1 fetched account.",
    ]
    assert len(known.export(known.folder / "n.graphml", since="2026-01-05").caveats) == 1
    assert "for 5 fetched accounts" in known.export(known.folder / "n.graphml", until="2999-01-01").caveats[-1]


def test_dated_edges_of_accounts_fall_into_windows(study):
    rules = {
        "edges": {"each": "rows", "target": "to", "type": "like", "properties": {"published_at": "at", "label": "note"}}
    }
    rows = "who,to,at,note\na,b,2026-01-01,x\na,c,2026-02-01,y\n"
    project = study(one_layer({"rows": {"type": "file", "path": "r.csv", "key": "who"}}, rules, ["a"]), {"r.csv": rows})
    project.run()
    assert (
        ties(project, since="2026-01-15")
        == ties(project, since="2026-01-15", level="messages")
        == {("g:a", "like", "g:c"): 1}
    )
    assert list(project.edges(level="messages")["stored_label"]) == ["x", "y"]


def test_rejected_weights_in_a_window_and_between_actors(known, known_crawl):
    config = json.loads(json.dumps(known_crawl[0]))
    config["layers"]["telegram"]["filter"]["messages"] = ["message.text <> 'Fares'"]
    known.configure(config)
    rows = known.edges(rejected=True, since="2026-01-03", level="actors").set_index(["source", "kind", "target"])
    assert rows.loc["actor:anna", "forward", "actor:ben"][["weight", "rejected_weight"]].tolist() == [2, 1]
    assert rows.loc["actor:anna", "mention", SPAM][["weight", "rejected_weight"]].tolist() == [1, 1]
    assert f"{HARBOUR}/10" not in known.to_networkx(level="messages")
    assert ties(known)[HARBOUR, "forward", FERRY] == 1


def test_actors_stand_for_their_accounts_and_edges_keep_their_layers(known):
    network = known.to_networkx(level="actors")
    assert list(network) == ["actor:anna", "actor:ben", FAR, GONE, PIER, OTHER]
    anna = network.nodes["actor:anna"]
    assert (anna["label"], anna["layer"], anna["followers"], anna["party"]) == (
        "Anna",
        "telegram | youtube",
        1100,
        "Green",
    )
    assert (anna["accounts"], anna["node_type"], "handle" in anna) == (f"{HARBOUR} | {STUDIO}", "actor", False)
    assert dict(network["actor:anna"]["actor:anna"]) == {
        "telegram>youtube.link": {"kind": "link", "weight": 1, "layer": "telegram", "target_layer": "youtube"},
        "youtube>telegram.link": {"kind": "link", "weight": 1, "layer": "youtube", "target_layer": "telegram"},
    }
    assert network.size("weight") == sum(TIES.values())


def test_an_actors_accounts_add_up_and_a_shared_account_is_flagged(study):
    seeds = [{"Ann": ["a", "b", "s"]}, {"Bo": "s"}]
    project = study(edge_list(seeds), edges_csv(["ax", "bx", "ss", "xs"]))
    project.run()
    assert ties(project, level="actors") == {
        ("actor:ann", "follow", "g:x"): 2,
        ("actor:ann", "follow", "actor:ann"): 1,
        ("actor:bo", "follow", "actor:bo"): 1,
        ("g:x", "follow", "actor:ann"): 1,
        ("g:x", "follow", "actor:bo"): 1,
    }
    assert "Several actors share 1 account" in project.notes.text


def test_the_message_level_is_the_stored_graph(known):
    stored = known.rows("MATCH (a)-[e:PRODUCTION|RECEPTION|CURATION]->(b) RETURN a.key, e.kind, b.key")
    assert set(ties(known, level="messages", rejected=True)) == set(map(tuple, stored))
    assert set(ties(known, level="messages")) == {tuple(edge) for edge in stored if SPAM not in edge[0] + edge[2]}
    network = known.to_networkx(level="messages", kind="forward", since="2026-01-04", until="2026-01-04")
    assert list(network.edges()) == [(f"{FERRY}/4", f"{HARBOUR}/1")]
    messages = [key for key, type_ in network.nodes(data="node_type") if type_ == "message"]
    assert messages == [f"{FERRY}/4", f"{HARBOUR}/1", f"{PIER}/4"]
    assert network.nodes[f"{HARBOUR}/1"]["author"] == HARBOUR


def test_an_account_and_a_message_with_one_key_stay_two_nodes(study):
    rules = {"edges": {"target": {"field": "rows.liked", "as": "url"}, "type": "like"}}
    tables = {"rows": {"type": "file", "path": "r.csv", "key": "who"}}
    rows = "who,liked\n7,https://x.com/i/status/7\n"
    project = study(one_layer(tables, rules, ["7"], platform="twitter"), {"r.csv": rows})
    project.run()
    network = project.to_networkx(level="messages")
    assert (list(network), list(network.edges())) == (["g:7", "g:7#message"], [("g:7", "g:7#message")])


def test_networks_of_what_is_shared(known):
    def pairs(**options):
        return {(source, target): weight for (source, _, target), weight in ties(known, **options).items()}

    all_four = dict.fromkeys(combinations([FERRY, HARBOUR, PIER, STUDIO], 2), 1)
    assert pairs(shared="urls") == all_four | {(FERRY, HARBOUR): 2}  # the story, and the video
    assert pairs(shared="urls", min_shared=2) == {(FERRY, HARBOUR): 2}
    assert pairs(shared="domains") == all_four  # neither bit.ly nor YouTube is an outlet
    assert pairs(shared="hashtags") == dict.fromkeys(combinations([FERRY, HARBOUR, PIER], 2), 1)
    assert pairs(shared="hashtags", since="2026-01-04") == {(FERRY, PIER): 1}
    assert pairs(shared="domains", level="actors") == dict.fromkeys(
        combinations(["actor:anna", "actor:ben", PIER], 2), 1
    )
    assert not nx.read_graphml(known.export(known.folder / "n.graphml", shared="urls").path).is_directed()


@pytest.mark.parametrize(
    ("url", "its_page", "its_outlet"),
    [
        ("HTTP://WWW.News.example/A/?b=2&utm_medium=x&a=1#top", "news.example/A?a=1&b=2", "news.example"),
        ("blog.news.example/%C3%A4", "blog.news.example/ä", "blog.news.example"),
        ("https://l.facebook.com/l.php?u=https%3A%2F%2Fnews.example%2Fa", "news.example/a", "news.example"),
        ("https://app.example/#/story/1", "app.example#/story/1", "app.example"),
        ("https://bit.ly/abc", "bit.ly/abc", None),
        ("https://t.me/+invite", "t.me/+invite", None),
        ("mailto:someone@news.example", None, None),
        ("http://[broken", None, None),
    ],
)
def test_spellings_of_one_page_agree(url, its_page, its_outlet):
    assert (page(url), outlet(url)) == (its_page, its_outlet)


def test_counts_and_options_are_said_and_recorded(known):
    said = known.cli("export", "n.gexf", "--kind", "forward", "--layer", "telegram", "--until", "2026-01-09").stdout
    assert "5 accounts (2 of them not fetched) and 3 ties" in said and "not been judged by filters" in said
    record = json.loads((known.folder / "n.gexf.json").read_text(encoding="utf-8"))
    assert record["counts"] == {"nodes": 5, "never_fetched": 2, "edges": 3}
    assert (record["project"], record["hops"], record["files"]) == ("known", 2, ["n.gexf"])
    assert (record["options"]["kind"], record["options"]["until"][:19]) == (["forward"], "2026-01-09T23:59:59")
    assert "between layers" in known.cli("export", "p.graphml", "--per-layer").stderr
    assert list(nx.read_graphml(known.folder / "p.youtube.graphml")) == [OTHER, STUDIO]
    assert len(nx.read_graphml(known.folder / "p.telegram.graphml")) == 5


def test_wrong_options_are_refused_and_leave_no_file(known):
    before = {path.name: path.read_bytes() for path in known.folder.glob("*.csv")}
    for name, options, message in [
        ("n.graphml", {"kind": "forwards"}, 'Did you mean "forward"'),
        ("n.graphml", {"layer": "telgram"}, 'Did you mean "telegram"'),
        ("n.graphml", {"since": "01.02.2026"}, "--since: .* is not a date"),
        ("n.graphml", {"since": "2026-02-01", "until": "2026-01-01"}, "earlier than"),
        ("n.graphml", {"level": "actor"}, 'Did you mean "actors"'),
        ("n.graphml", {"layers": "telegram"}, 'Did you mean "layer"'),
        ("n.graphml", {"min_shared": 2}, "needs --shared"),
        ("n.graphml", {"table": "accounts"}, r"\.xlsx"),
        ("n.csv", {"table": "accounts", "since": "2026-01-01"}, "does not apply"),
        ("n.gml", {}, r"\.gexf"),
        ("none/n.csv", {}, "no folder"),
        ("annotations.csv", {"table": "accounts"}, "the project reads this file"),
    ]:
        with pytest.raises(ConfigError, match=message):
            known.export(known.folder / name, **options)
    assert {path.name: path.read_bytes() for path in known.folder.glob("*.csv")} == before
    assert list(known.folder.glob("*n.*")) == []


def test_the_size_of_the_pieces_changes_nothing(study, telegram, monkeypatch):
    telegram.tangled_world(3, size=15)
    project = study(
        telegram.config([{"Ann": ["chan1", "chan2"]}, {"Bo": ["chan2", "chan3"]}], top={"stop": {"hops": 2}})
    )
    project.run()
    cuts = [{"level": level} for level in ("accounts", "actors", "messages")] + [{"shared": "urls"}, {"rejected": True}]

    def written():
        return [project.export(project.folder / "n.gexf", **cut).path.read_bytes() for cut in cuts]

    whole = written()
    monkeypatch.setattr(paging, "KEYS_PER_PAGE", 37)
    monkeypatch.setattr(paging, "LOAD_PER_PIECE", 150)
    assert written() == whole
    # Two windows add up to the stored ties, but for links known only from forwards, which have no date.
    parts = Counter(ties(project, until="2026-01-05")) + Counter(ties(project, since="2026-01-06"))
    assert {tie: weight for tie, weight in ties(project).items() if tie[1] == "forward"} == {
        tie: weight for tie, weight in parts.items() if tie[1] == "forward"
    }


def test_shared_hashtags_equal_networkxs_projection(study):
    chance = random.Random(5)
    posts = [{"who": f"a{chance.randrange(40)}", "id": at, "tags": [f"t{chance.randrange(60)}"]} for at in range(300)]
    rules = {"messages": {"each": "rows", "id": "id", "properties": {"hashtags": "tags"}}}
    authors = sorted({post["who"] for post in posts})
    tables = {"rows": {"type": "file", "path": "r.json", "key": "who"}}
    project = study(one_layer(tables, rules, authors), {"r.json": json.dumps(posts)})
    project.run()
    both = nx.Graph((f"g:{post['who']}", post["tags"][0]) for post in posts)
    expected = nx.bipartite.weighted_projected_graph(both, [f"g:{name}" for name in authors])
    assert ties(project, shared="hashtags") == {
        (min(pair), "shared_hashtags", max(pair)): weight for *pair, weight in expected.edges(data="weight")
    }


def test_frames_are_typed(known):
    accounts = known.accounts().set_index("key")
    assert (str(accounts["followers"].dtype), accounts.loc[FAR, "followers"] is pd.NA) == ("Int64", True)
    messages = known.messages(until="2026-01-04").set_index("key")
    assert messages.loc[f"{FERRY}/4", "forward_targets"] == [f"{HARBOUR}/1"]
    assert messages.loc[VIDEO, "author"] == STUDIO
    assert messages["published_at"].max() == pd.Timestamp("2026-01-04T12:00Z")
    frame = known.query("UNWIND [$big, null] AS n RETURN n, datetime('2026-01-01') AS at", {"big": 2**62 + 1})
    assert (frame["n"][0], frame["at"].dt.year.tolist()) == (2**62 + 1, [2026, 2026])
    assert list(known.query("MATCH (n:None) RETURN n.key AS key").columns) == ["key"]


def test_py2neo_and_networkx_hold_every_tie(known, tmp_path):
    subgraph = known.to_py2neo()
    found = {
        (tie.start_node["key"], type(tie).__name__, tie.end_node["key"]): tie["weight"]
        for tie in subgraph.relationships
    }
    assert (found, len(subgraph.nodes), set(subgraph.labels())) == (TIES, 7, {"Account"})
    network = known.to_networkx()
    assert {
        (source, kind, target): weight for source, target, kind, weight in network.edges(keys=True, data="weight")
    } == TIES
    assert dict(network.nodes(data=True)) == dict(known.network().nodes(data=True))
    assert network.graph == {"never_fetched": 2}
    nx.write_graphml(network, tmp_path / "again.graphml")
