"""What holds for every sampler, and how several of them work together."""

import gzip
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, wait
from importlib.metadata import entry_points
from itertools import pairwise
from pathlib import Path

import networkx as nx
import pytest
from fake_telegram import post
from studies import edge_list, edges_csv

from layercrawl import ConfigError
from layercrawl.archive.journal import Journal
from layercrawl.graph.marker import Marker

BOTH = {"direction": "both"}
F = edges_csv(["01", "02", "03", "04", "12", "45"])
OWN_QUERY = """MATCH (parent:Account {state: 'fetched'})-[:RECEPTION]-(account:Account {state: 'discovered'})
RETURN account.key AS key, parent.key AS parent"""
BARE = [point.name for point in entry_points(group="layercrawl.samplers") if point.name != "none"]
SAMPLERS = [
    *({"type": name} for name in BARE if name not in ("degree", "random", "reservoir")),
    *({"type": name, "k": 4} for name in ("degree", "random")),
    {"type": "reservoir", "size": 5},
    {"type": "snowball", "neighbours": 2},
    {"type": "forest_fire", "form": "geometric"},
    {"type": "random_walk", "mode": "teleport", "jump_to": "known"},
]


@pytest.mark.parametrize("sampler", SAMPLERS, ids=lambda sampler: "-".join(map(str, sampler.values())))
def test_the_four_promises(study, monkeypatch, sampler):
    graph = nx.barabasi_albert_graph(70, 3, seed=8).to_directed()

    def project_of(graph, **stop):
        files = edges_csv(graph.edges) | {"sampler.cypher": OWN_QUERY}
        return study(edge_list([30, 60], sampler=sampler, connector=BOTH, stop=stop), files)

    whole = project_of(graph, accounts=14)
    whole.run()
    order, steps, sample = whole.order(), whole.steps(), whole.edges(sampled=True).values.tolist()
    assert len(order) == 14 and whole.status()["layers"]["g"]["requests"] == 28

    # The same again, though what was never fetched has changed, and the crawl is cut off in every third round.
    hidden = [node for node in graph if str(node) not in order]
    changed = graph.copy()
    changed.remove_edges_from(graph.subgraph(hidden).edges)
    changed.add_edges_from(pairwise(hidden))
    again, close_round, calls = project_of(changed, accounts=14), Journal.close_round, Counter()

    def cut_off(*arguments, **options):
        calls["rounds"] += 1
        if calls["rounds"] % 3 == 0:
            raise KeyboardInterrupt
        close_round(*arguments, **options)

    with monkeypatch.context() as patch:
        patch.setattr(Journal, "close_round", cut_off)
        while True:
            try:
                again.run()
                break
            except KeyboardInterrupt:
                pass
    assert (again.order(), again.steps(), again.edges(sampled=True).values.tolist()) == (order, steps, sample)

    # A smaller budget is met exactly and gives a prefix. Raised, it goes on and pays for no list twice.
    smaller = project_of(graph, requests=13)
    smaller.run()
    assert smaller.status()["layers"]["g"]["requests"] == 13
    assert [name for name in smaller.order() if name in smaller.fetched()] == order[:6]
    smaller.configure(edge_list([30, 60], sampler=sampler, connector=BOTH, stop={"requests": 20}))
    smaller.run()
    assert (len(smaller.fetched()), smaller.status()["layers"]["g"]["requests"]) == (10, 20)


@pytest.mark.parametrize("name", ["degree", "random", "reservoir"])
def test_the_others_run_by_their_bare_name_too(study, name):
    project = study(edge_list([0], sampler=name, connector=BOTH), F)
    project.run()
    assert len(project.fetched()) == 6


@pytest.mark.parametrize(
    "sampler", ["metropolis_hastings", "frontier", {"type": "rank_degree", "score": "observed"}], ids=str
)
def test_walkers_keep_track_of_accounts_that_are_merged_and_rebuild_the_same(study, telegram, sampler):
    telegram.tangled_world(5, size=12)
    project = study(telegram.config(["other0", "other1", "other2"], sampler=sampler, stop={"accounts": 14}))
    project.run()
    sample = project.to_networkx(sampled=True)
    assert len(project.fetched()) > 5 and sample.size() > 3
    assert project.memory().state.get("jumps", 0) == 0
    assert project.rebuilds_the_same()


def test_a_quick_walk_shares_commits_and_still_lets_others_read(study, monkeypatch):
    graph, commits, seen = nx.barabasi_albert_graph(400, 3, seed=1), Counter(), []
    walk = {"type": "random_walk", "per_hop": 200}
    project = study(edge_list([0], sampler=walk, connector=BOTH, stop={"hops": 2}), edges_csv(graph.edges))
    moves = Marker._moves
    monkeypatch.setattr(Marker, "_moves", lambda *arguments: commits.update(["made"]) or moves(*arguments))
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(project.run)
        while not wait([running], 0.1).done:
            seen.append(len(project.accounts(fetched=True)))
    assert len(project.fetched()) == 201 and commits["made"] < 150
    assert any(1 < count < 201 for count in seen) and project.rebuilds_the_same()


def test_the_sample_leaves_out_what_was_only_observed(study):
    star = edges_csv([("a", "hub"), ("a", "b"), *(("hub", f"leaf{n}") for n in range(400))])
    config = edge_list(
        ["a", "leaf0"], sampler={"type": "metropolis_hastings", "trap_cap": 20}, connector=BOTH, random_seed=3
    )
    project = study(config, star)
    project.run()
    visited = {target for _, target in project.steps()}
    assert "hub" in project.fetched() and "hub" not in visited
    assert "of them not fetched" in project.cli("export", "n.graphml", "--sampled").stdout
    assert set(nx.read_graphml(project.folder / "n.graphml")) == {f"g:{name}" for name in visited}
    assert len(project.to_networkx()) == 403

    project = study(edge_list([0], sampler={"type": "degree", "k": 3}, connector=BOTH, stop={"hops": 2}), F)
    project.run()
    fetched = [f"g:{name}" for name in project.fetched()]
    assert nx.utils.edges_equal(
        project.to_networkx(sampled=True).edges(), project.to_networkx().subgraph(fetched).edges()
    )


def test_a_spikyballs_sample_has_drawn_edges_and_those_back_to_earlier_levels(study):
    edges = [("a", "x"), ("b", "x"), ("a", "b"), ("x", "a"), ("x", "b")]
    project = study(edge_list(["a", "b"], sampler={"type": "spikyball", "edges": 1}), edges_csv(edges))
    project.run()
    drawn = project.nodes()["g:x"]["parent"]
    assert set(project.to_networkx(sampled=True).edges()) == {
        (drawn, "g:x"),
        ("g:a", "g:b"),
        ("g:x", "g:a"),
        ("g:x", "g:b"),
    }


def two_layers(**top):
    layer = {"connector": {"type": "edgelist", "path": "edges.csv"}}
    return {"seeds": {"g": ["a"]}, "layers": {"g": dict(layer), "h": dict(layer)}, "stop": {"hops": 9}} | top


def test_a_layer_has_several_samplers_each_for_some_ties(study):
    rows = "source,target,kind,target_layer\n" + "".join(
        f"a,{kind}{n},{kind},h\n" for kind in ("link", "like") for n in range(9)
    )
    rows += "".join(f"b,near{n},like,h\n" for n in range(3))
    config = two_layers(seeds={"g": ["a"], "h": ["b"]}, stop={"hops": 2})
    config["layers"]["h"]["sampler"] = [
        {"type": "snowball", "kinds": "link"},
        {"type": "random", "k": 2, "kinds": "like", "from_layers": "g"},
        {"type": "random", "k": 1, "from_layers": "h"},
    ]
    project = study(config, {"edges.csv": rows})
    project.run()
    picked = project.rows("MATCH (a:Account {hop: 2}) RETURN left(a.handle, 4), a.sampler, count(*)")
    assert sorted(picked) == [["like", "random", 2], ["link", "snowball", 9], ["near", "random", 1]]


def test_the_projects_walker_crosses_layers_and_waits_for_one_that_sits_out(study):
    rows = "source,target,target_layer\n" + "".join(f"{n or 'a'},{n + 1},{'hhgg'[n % 4]}\n" for n in range(12))
    config = two_layers(sampler={"type": "random_walk", "direction": "out", "per_hop": 5})
    project = study(config, {"edges.csv": rows})
    project.hop()
    assert "waits for h:1" in project.hop("g").idle["g"]
    upcoming = project.dry_run()["h"]
    assert (upcoming.accounts, upcoming.most, upcoming.requests) == (["h:1"], 5, 5)
    assert "1 account first and up to 5 in all, with at least 5 requests" in project.cli("hop", "--dry-run").stdout
    report = project.hop()
    assert {name: layer.states.total() for name, layer in report.layers.items()} == {"h": 3, "g": 2}
    config["layers"]["h"]["stop"] = {"accounts": 4}
    project.configure(config)
    assert "waits for h:9" in project.run().stopped["g"]
    assert project.order() == ["a", *"12345678"]


def test_wrong_samplers_are_refused_before_any_request(study):
    for sampler, message in [
        ({"type": "random", "from_layers": "gg"}, r'layercrawl.yaml:\d+: .*unknown layer "gg"'),
        ({"type": "random", "layer_weights": {"g": 2}}, "top level"),
        ({"type": "forest_fire", "p_burn": 0.2, "p_forward": 0.5}, "p_burn is for the burn test"),
        ({"type": "random_walk", "mode": "none", "p_jump": 0.1}, "needs `mode"),
        ("cypher", "there is no file .*sampler.cypher"),
        ({"type": "cypher", "query": "MATCH (a) DETACH DELETE a"}, "cannot write"),
        ({"type": "cypher", "query": "METCH (a)"}, "Invalid input"),
        ({"type": "cypher", "query": "MATCH (a) RETURN a.key AS key ORDER BY rand()"}, "another sample each time"),
    ]:
        project = study(edge_list([0], sampler=sampler), F)
        with pytest.raises(ConfigError, match=message):
            project.hop()
    project = study(edge_list([0], sampler={"type": "cypher", "query": "MATCH (a:Account) RETURN a"}), F)
    with pytest.raises(ConfigError, match="must return accounts' keys"):
        project.run()


def test_an_own_query_keeps_its_order_and_picks_only_candidates(study):
    query = "MATCH (a:Account {layer: $layer}) WHERE a.handle <> '3' RETURN a.key AS key ORDER BY key DESC"
    project = study(edge_list([0], sampler={"type": "cypher", "query": query}), F)
    project.run()
    assert project.order() == list("04215")


def test_a_plug_in_sampler_runs_with_its_state(study, tmp_path, monkeypatch):
    manual = (Path(__file__).parent.parent / "docs" / "extending.md").read_text("utf-8")
    (tmp_path / "alphabet.py").write_text(manual.split("```python")[2].partition("```")[0], "utf-8")
    (info := tmp_path / "alphabet-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: alphabet\nVersion: 1\n", "utf-8")
    (info / "entry_points.txt").write_text("[layercrawl.samplers]\nalphabet = alphabet:Alphabet\n", "utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    project = study(edge_list([0], sampler={"type": "alphabet", "after": "2"}), F)
    project.run()
    assert project.order() == list("0345")


def test_a_time_budget_does_not_wait_for_a_slow_reply(study, telegram):
    telegram.channel("harbour", post(1))
    telegram.latency = lambda: 4
    project = study(telegram.config(["harbour"], stop={"time": "1s"}))
    assert "stop.time" in project.run().stopped["telegram"]
    assert project.states() == {"telegram:harbour": "selected"}
    telegram.latency = lambda: 0
    project.configure(telegram.config(["harbour"], stop={"time": "1m"}))
    project.run()
    assert project.fetched() == {"harbour": 2}


def test_a_real_multiplex_is_crawled_as_three_layers(study, corpus):
    lines = gzip.decompress((corpus / "graphs/ff-tw-yt.mpx.gz").read_bytes()).decode().partition("#EDGES")[2].split()
    graphs = {"ff": nx.DiGraph(), "tw": nx.DiGraph(), "yt": nx.DiGraph()}
    for source, target, layer in (line.split(",") for line in lines):
        graphs[layer].add_edge(source, target)
    # A person's presences on two layers are tied, so that one seed leads to all three.
    files, whole = {}, nx.DiGraph()
    for layer, graph in graphs.items():
        rows = [(one, other, "follow", layer) for one, other in graph.edges]
        rows += [
            (node, node, "same", name)
            for name, other in graphs.items()
            if name != layer
            for node in graph
            if node in other
        ]
        files[f"{layer}.csv"] = "source,target,kind,target_layer\n" + "".join(",".join(row) + "\n" for row in rows)
        whole.add_edges_from((f"{layer}:{one}", f"{on}:{other}") for one, other, _, on in rows)
    layers = {name: {"connector": {"type": "edgelist", "path": f"{name}.csv"}} for name in graphs}
    config = {"seeds": {"yt": ["A2833"]}, "layers": layers, "sampler": "bfs", "stop": {"hops": 99}}
    project = study(config, files)
    project.run()
    reached = nx.single_source_shortest_path_length(whole, "yt:A2833")
    assert {key: node["hop"] - 1 for key, node in project.nodes().items()} == reached
    assert set(project.to_networkx().edges()) == set(whole.subgraph(reached).edges)
    assert len({key[:2] for key in reached}) == 3 and len(reached) > 9000

    project = study(
        config | {"sampler": {"type": "frontier", "layer_weights": {"yt": 5}}, "stop": {"accounts": 120}}, files
    )
    project.run()
    assert set(project.accounts(fetched=True)["layer"]) == set(graphs) and len(project.accounts(fetched=True)) == 120
