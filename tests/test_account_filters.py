"""Filters that judge an account by its profile, its messages, a list or its place in the network."""

import random

import networkx as nx
import pytest
from fake_telegram import post
from fake_youtube import channel_id, key_of
from studies import edge_list, edges_csv, one_layer

from layercrawl.replay import applying

GERMAN = "Der Hafen bleibt heute wegen des Sturms geschlossen, die Fähre auch."
ENGLISH = "The harbour stays closed today because of the storm."


def rejected(project):
    return {node["handle"]: node["rejected"] for node in project.nodes().values() if "rejected" in node}


@pytest.mark.parametrize(
    "rules",
    [
        {"min_followers": 50},
        {"accounts": "account.bio IS NOT NULL"},
        {"accounts": "coalesce(account.followers, 0) > 50"},
    ],
)
def test_an_account_that_fails_by_its_profile_costs_no_further_request(study, telegram, rules):
    posts = [post(number, links=["beyond"]) for number in range(1, 51)]
    telegram.channel("harbour", post(1, links=["small", "large"]), subscribers=1)
    telegram.channel("small", *posts, subscribers=5)
    telegram.channel("large", *(post(number) for number in range(1, 51)), description="Big")
    project = study(telegram.config(["harbour"], filter=rules, stop={"hops": 9}))
    assert project.run().hops[1].layers["telegram"].states == {"fetched": 1, "rejected": 1}
    assert [sum(name in path for path in telegram.requests) for name in ("small", "large", "beyond")] == [1, 3, 0]
    assert set(rejected(project)) == {"small"}
    assert project.rebuilds_the_same()

    project.configure(telegram.config(["harbour"], stop={"hops": 3}))
    assert "telegram:small" in project.network()
    assert sum("small" in path for path in telegram.requests) == 1
    project.run()
    assert project.ties()["telegram:small", "mention", "telegram:beyond"] == 50
    assert "reason" not in project.nodes()["telegram:small"]


def test_of_a_batch_of_profiles_only_those_that_pass_are_read_on(study, youtube):
    youtube.channel("gull", featured=["small", "large", "hidden", "denied"])
    for name, subscribers in (("small", 5), ("large", 500), ("hidden", ""), ("denied", 500)):
        youtube.channel(name, "One", subscribers=subscribers)
    project = study(
        youtube.config(["gull"], filter={"min_followers": 50, "deny": ["@Denied"]}, top={"stop": {"hops": 5}})
    )
    project.run()
    assert rejected(project) == {channel_id("small"): "min_followers", channel_id("denied"): "deny"}
    assert set(project.fetched()) == set(map(channel_id, ["gull", "large", "hidden"]))
    assert [sum(name in path for path in youtube.requests) for name in ("small", "denied")] == [1, 1]


def test_an_allow_list_of_handles_finds_channels_that_are_known_by_id(study, youtube):
    youtube.channel("gull", featured=["tern", "skua"])
    for name in ("tern", "skua"):
        youtube.channel(name)
    project = study(youtube.config(["gull"], filter={"allow": ["@tern"]}, top={"stop": {"hops": 5}}))
    project.run()
    assert set(project.network()) == {key_of("gull"), key_of("tern")}
    assert sum("skua" in path for path in youtube.requests) == 1


def test_what_a_list_or_a_first_table_says_saves_the_requests_after_it(study, api):
    listed = [{"name": "known_small", "fans": 1}, {"name": "small"}, {"name": "large"}]
    api.answer = lambda call: (200, {"fans": 1 if call.path[1] == "small" else 99} if call.path[0] == "u" else listed)
    common = {"type": "request", "base_url": api.url, "requests_per_second": 2000}
    parser = {
        "node": {"followers": "user.fans"},
        "accounts": {"each": "follows", "id": "name", "properties": {"followers": "fans"}},
        "edges": {"target": "follows.name", "type": "follow"},
    }
    connector = {"common": common, "user": {"endpoint": "u/$node_name"}, "follows": {"endpoint": "/f/$node_name"}}
    project = study(one_layer(connector, parser, ["a"], hops=5, filter={"min_followers": 50}))
    project.run()
    assert sorted(api.requests) == ["/f/a", "/f/large", "/u/a", "/u/large", "/u/small"]
    assert rejected(project) == dict.fromkeys(["small", "known_small"], "min_followers")


def test_deny_and_allow_lists_act_before_any_request_and_on_what_is_stored(study, telegram):
    telegram.channel("harbour", post(1, links=["ferry", "pier", "market"]))
    for name in ("ferry", "pier", "market"):
        telegram.channel(name)
    rules = {"deny": "deny.txt", "allow": ["t.me/Ferry", "@pier"]}
    project = study(telegram.config(["harbour"], filter=rules, stop={"hops": 5}), {"deny.txt": "@Pier\nharbour\n"})
    project.run()
    assert (rejected(project), telegram.requests) == ({"pier": "deny", "market": "allow"}, ["/s/harbour", "/s/ferry"])
    (project.folder / "deny.txt").write_text("ferry\n", encoding="utf-8")
    assert rejected(project) == {"ferry": "deny", "market": "allow"}
    assert project.rebuilds_the_same()


@pytest.mark.parametrize(
    ("rule", "share", "fails"),
    [("languages", None, {"english"}), ("languages", 0, set()), ("account_languages", 0.7, {"english", "mixed"})],
)
def test_an_accounts_language_is_a_share_of_its_messages(study, telegram, rule, share, fails):
    texts = {
        "german": [GERMAN, "👍"],
        "mixed": [GERMAN, GERMAN, ENGLISH],
        "english": [GERMAN, ENGLISH, ENGLISH],
        "mute": [None],
    }
    telegram.channel("harbour", post(1, GERMAN, links=texts), post(2, ENGLISH), post(3, ENGLISH))
    for name, own in texts.items():
        telegram.channel(name, *(post(at + 1, text) for at, text in enumerate(own)))
    project = study(telegram.config(["harbour"], filter={rule: "de", "language_share": share}, stop={"hops": 2}))
    project.run()
    assert rejected(project) == dict.fromkeys(fails, rule)
    assert ("rejected" in project.nodes("Message")["telegram:mixed/3"]) == (rule == "languages")


def test_a_language_that_the_platform_gives_is_not_detected_anew(study):
    parser = {"messages": {"each": "[]", "id": "id", "properties": {"text": "text", "language": "lang"}}}
    rows = f'user;id;text;lang\na;1;"{ENGLISH}";de-AT\na;2;"{ENGLISH}";und\n'
    project = study(one_layer({"type": "file", "path": "p.csv", "key": "user"}, parser, ["a"]), {"p.csv": rows})
    project.hop()
    assert {key: node["language"] for key, node in project.nodes("Message").items()} == {"g:a/1": "de", "g:a/2": "en"}


@pytest.mark.parametrize(
    ("rules", "passes"),
    [
        ({"min_degree": 3}, lambda graph, node: graph.degree(node) >= 3),
        ({"max_degree": 3}, lambda graph, node: graph.degree(node) <= 3),
        (
            {"max_distance": 2},
            lambda graph, node: nx.has_path(graph, "0", node) and nx.shortest_path_length(graph, "0", node) <= 2,
        ),
        (
            {"accounts": "COUNT { MATCH (account)--(o) WHERE NOT o.key IN [account.key, 'g:2'] RETURN DISTINCT o }>2"},
            lambda graph, node: graph.degree(node) > 2,
        ),
    ],
    ids=["min_degree", "max_degree", "max_distance", "cypher"],
)
def test_topological_rules_agree_with_networkx_and_ignore_their_own_rejections(study, monkeypatch, rules, passes):
    chance = random.Random(4)
    edges = [(0, 1), (0, 2), (0, 3), (3, 3), *((chance.randrange(60), chance.randrange(60)) for _ in range(130))]
    config = edge_list(["0"], connector={"direction": "both"}, stop={"hops": 6}, filter={"deny": ["2"]})
    project = study(config, edges_csv(edges))
    project.run()
    unfiltered = project.everything()
    graph = nx.Graph((source[2:], target[2:]) for source, _, target in project.stored_edges() if source != target)
    graph.remove_node("2")
    project.configure(edge_list(["0"], stop={"hops": 6}, filter=rules | {"deny": ["2"]}))
    assert set(rejected(project)) == {"2"} | {node for node in graph if node != "0" and not passes(graph, node)}
    assert 5 < len(rejected(project)) < len(graph) - 5
    monkeypatch.setattr(applying, "BATCH_SIZE", 10)
    assert project.rebuilds_the_same()
    project.configure(config)
    assert project.everything() == unfiltered


def test_a_candidate_is_readmitted_when_its_degree_has_grown(study):
    project = study(edge_list(["a", "b"], filter={"min_degree": 2}), edges_csv(["ac", "bc", "ad", "cd", "de"]))
    project.run()
    assert (project.fetched(), rejected(project)) == ({"a": 1, "b": 1, "c": 2, "d": 3}, {"e": "min_degree"})


def test_a_condition_on_an_accounts_messages_waits_for_them(study, telegram):
    telegram.channel("harbour", post(1, links=["ferry", "pier"]))
    telegram.channel("ferry", post(1, "Storm"))
    telegram.channel("pier")
    condition = "EXISTS { (account)-[:PRODUCTION]->(m) WHERE m.text = 'Storm' }"
    project = study(telegram.config(["harbour"], filter={"accounts": condition}, stop={"hops": 3}))
    project.run()
    assert (len(project.fetched()), set(rejected(project))) == (3, {"pier"})


def test_an_export_has_what_was_rejected_only_when_asked(study, telegram):
    telegram.channel("harbour", post(1, "Storm", links=["ferry", "pier"]), post(2, "Other", links=["ferry", "market"]))
    project = study(telegram.config(["harbour"], filter={"keywords": "storm", "deny": "pier"}))
    project.hop()
    assert project.ties() == {("telegram:harbour", "mention", "telegram:ferry"): 1}
    project.cli("export", "all.graphml", "--rejected")
    whole = nx.read_graphml(project.folder / "all.graphml")
    assert {target[9:]: (tie["weight"], tie["rejected_weight"]) for _, target, tie in whole.edges(data=True)} == {
        "ferry": (2, 1),
        "pier": (1, 1),
        "market": (1, 1),
    }
    assert whole.nodes["telegram:pier"]["rejected"] == "deny"
    assert not any(name.startswith("_") for _, data in whole.nodes(data=True) for name in data)
