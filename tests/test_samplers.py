"""Each sampler's own property. Fixture F has the degrees 4, 2, 2, 1, 2, 1."""

import json
import os
from collections import Counter
from itertools import pairwise

import networkx as nx
import pytest
from studies import edge_list, edges_csv, one_layer

F = edges_csv(["01", "02", "03", "04", "12", "45"])
BOTH = {"direction": "both"}
# The reference asks for 300,000 steps and allows 0.01. A fifth of the steps keeps to that too.
STEPS = int(os.environ.get("LAYERCRAWL_WALK_STEPS", 60_000))


def crawled(study, seeds, sampler, files=F, connector=BOTH, **more):
    project = study(edge_list(seeds, sampler=sampler, connector=connector, **more), files)
    project.report_of_run = project.run()
    return project


def shares(steps):
    counts = Counter(target for _, target in steps)
    return [counts[str(node)] / len(steps) for node in range(6)]


def test_bfs_is_a_queue_level_by_level(study):
    graph = nx.gnm_random_graph(120, 260, seed=2)
    project = crawled(study, [0], {"type": "bfs", "max_depth": 3}, edges_csv(graph.edges))
    assert project.fetched() == {str(n): d + 1 for n, d in nx.single_source_shortest_path_length(graph, 0, 3).items()}
    order = project.order()
    earliest = [min(order.index(str(other)) for other in graph[int(node)] if str(other) in order) for node in order[1:]]
    assert earliest == sorted(earliest)
    assert "max_depth (3)" in project.report_of_run.stopped["g"]


def test_dfs_goes_on_from_the_latest_account_that_has_an_unfetched_neighbour(study):
    graph = nx.connected_watts_strogatz_graph(40, 4, 0.4, seed=1)
    project = crawled(study, [0], "dfs", edges_csv(graph.edges))
    order, nodes = list(map(int, project.order())), project.nodes()
    assert len(order) == 40
    for at, node in enumerate(order[1:], 1):
        latest = next(each for each in reversed(order[:at]) if set(graph[each]) - set(order[:at]))
        assert node in graph[latest] and nodes[f"g:{node}"]["parent"] == f"g:{latest}"


def test_snowball_names_each_neighbour_with_the_same_chance_old_ones_too(study):
    edges = [(f"s{n}", f"leaf{n}_{leaf}") for n in range(1500) for leaf in range(4)] + [
        (f"s{n}", "old") for n in range(1500)
    ]
    seeds = ["old", *(f"s{n}" for n in range(1500))]
    project = crawled(study, seeds, {"type": "snowball", "neighbours": 2}, edges_csv(edges), None, stop={"hops": 2})
    named = [(source, target) for source, target in project.steps() if source != "old"]
    assert set(Counter(source for source, _ in named).values()) == {2}
    counts = Counter(target.partition("_")[2] for _, target in named)
    assert all(abs(count - 600) < 4 * (1500 * 0.4 * 0.6) ** 0.5 for count in counts.values()) and len(counts) == 5
    assert len(project.fetched()) == 1501 + 3000 - counts[""]


@pytest.mark.parametrize(
    "sampler",
    [
        {"type": "snowball", "neighbours": 99},
        {"type": "degree", "k": 999},
        {"type": "spikyball", "variant": "firecoreball", "share": 1},
    ],
    ids=lambda sampler: sampler["type"],
)
def test_without_a_limit_it_is_breadth_first(study, sampler):
    graph = nx.gnm_random_graph(60, 130, seed=3)
    project = crawled(study, [0], sampler, edges_csv(graph.edges))
    assert project.fetched() == {str(n): d + 1 for n, d in nx.single_source_shortest_path_length(graph, 0).items()}


def test_max_pages_cuts_lists_and_marks_them(study, api, telegram):
    from fake_telegram import post

    telegram.channel("harbour", *map(post, range(1, 70)))
    project = study(telegram.config(["harbour"], sampler={"type": "snowball", "max_pages": 2}))
    assert project.hop().layers["telegram"].cut_short == {"harbour": "max_pages (2) reached"}
    assert len(project.nodes("Message")) == 40

    api.answer = lambda call: (200, json.dumps({"friends": [f"f{call.query['page']}"]}))
    table = {"type": "request", "endpoint": f"{api.url}/$node_name", "requests_per_second": 999}
    table |= {"pages": {"type": "page", "send": "page", "items": "friends"}}
    rules = {"edges": {"target": "friends", "type": "follow"}}
    project = study(one_layer(table, rules, ["a"], sampler={"type": "snowball", "max_pages": 3}))
    project.run()
    assert (len(api.requests), len(project.ties()), project.nodes()["g:a"]["truncated"]) == (3, 3, True)


def test_a_geometric_fire_burns_none_with_0_3_and_2_33_on_average(study):
    edges = [(f"s{n}", f"out{n}_{leaf}") for n in range(800) for leaf in range(25)]
    edges += [(f"in{n}_{leaf}", f"s{n}") for n in range(800) for leaf in range(8)]
    sampler = {"type": "forest_fire", "p_backward": 0.2}
    project = crawled(study, [f"s{n}" for n in range(800)], sampler, edges_csv(edges), None, stop={"hops": 2})
    forward = Counter(source for source, target in project.steps() if target.startswith("out"))
    assert abs(1 - len(forward) / 800 - 0.3) < 4 * (0.21 / 800) ** 0.5
    assert abs(forward.total() / 800 - 7 / 3) < 4 * (0.7 / 0.09 / 800) ** 0.5
    assert abs((len(project.steps()) - forward.total()) / 800 - 0.25) < 4 * (0.2 / 0.64 / 800) ** 0.5
    dies = 0  # within ever more generations of a tree in which each account burns as these did
    for _ in range(100):
        dies = sum(dies ** forward[f"s{n}"] for n in range(800)) / 800
    assert dies == pytest.approx(3 / 7, abs=0.08)


def test_a_geometric_fire_burns_an_account_once_and_jumps_when_it_dies(study):
    project = crawled(
        study,
        [0, 1],
        {"type": "forest_fire", "p_forward": 0.3},
        edges_csv(nx.complete_graph(20).to_directed().edges),
        None,
    )
    assert sorted(int(target) for _, target in project.steps()) == list(range(2, 20))
    assert None in {source for source, _ in project.steps()}


SHARES_ON_F = [
    ({"type": "random_walk"}, [4 / 12, 2 / 12, 2 / 12, 1 / 12, 2 / 12, 1 / 12]),
    ({"type": "random_walk", "mode": "restart"}, [0.4123, 0.1524, 0.1524, 0.0876, 0.1371, 0.0583]),
    (
        {"type": "random_walk", "mode": "teleport", "jump_to": "known"},
        [0.3133, 0.1592, 0.1592, 0.0916, 0.1766, 0.1001],
    ),
    ({"type": "metropolis_hastings"}, [1 / 6] * 6),
    ({"type": "non_backtracking"}, [4 / 12, 2 / 12, 2 / 12, 1 / 12, 2 / 12, 1 / 12]),
    ({"type": "frontier", "walkers": 3}, [4 / 12, 2 / 12, 2 / 12, 1 / 12, 2 / 12, 1 / 12]),
]


@pytest.mark.parametrize(
    ("sampler", "expected"),
    SHARES_ON_F,
    ids=lambda each: each.get("mode", each["type"]) if isinstance(each, dict) else "",
)
def test_visit_shares_on_f(study, sampler, expected):
    project = crawled(study, [0], sampler | {"trap_cap": STEPS})
    steps, kind = project.steps(), sampler["type"]
    assert shares(steps) == pytest.approx(expected, abs=0.01)
    if kind == "metropolis_hastings":
        stays = [
            sum(step == (node, node) for step in steps) / sum(step[0] == node for step in steps) for node in "012345"
        ]
        assert stays == pytest.approx([0, 0.25, 0.25, 0.75, 0.25, 0.5], abs=0.02)
    if kind == "non_backtracking":
        assert {one[1] for one, other in pairwise(steps) if one[0] == other[1]} == {"3", "5"}
    if kind == "frontier":
        assert [count / len(steps) for count in Counter(steps).values()] == pytest.approx([1 / 12] * 12, abs=0.01)
    if "mode" not in sampler:
        rows = project.estimate().rows
        assert [row.value for row in rows] == [None, 1, 2, 4]
        assert [row.estimate for row in rows] == pytest.approx([2, 1 / 3, 1 / 2, 1 / 6], abs=0.03)


def test_a_walk_ends_1000_steps_after_its_last_new_account_and_a_higher_cap_goes_on(study):
    project = crawled(study, [0], "random_walk")
    visits = [target for _, target in project.steps()]
    assert len(visits) - 1 - max(map(visits.index, set(visits))) == 1000
    assert "trapped" in project.report_of_run.stopped["g"]
    assert project.run().hops == [] and len(project.steps()) == len(visits)
    project.configure(edge_list([0], sampler={"type": "random_walk", "trap_cap": 1500}, connector=BOTH))
    project.run()
    assert [target for _, target in project.steps()][:-500] == visits


def test_a_non_backtracking_walk_covers_a_cycle_without_a_wasted_step(study):
    project = crawled(study, [0], "non_backtracking", edges_csv(nx.cycle_graph(15).edges), stop={"accounts": 15})
    assert len({target for _, target in project.steps()[:15]}) == 15


def test_a_walker_jumps_at_a_dead_end_and_passes_over_what_it_cannot_read(study):
    layer = {
        "sampler": {"type": "random_walk", "direction": "out", "trap_cap": 40},
        "filter": {"accounts": "account.size < 9"},
    }
    tables = {"rows": {"type": "file", "path": "r.csv", "key": "who"}}
    rules = {
        "node": {"size": {"field": "rows.size", "as": "integer"}},
        "edges": {"target": "rows.to", "type": "follow"},
    }
    rows = "who,to,size\na,b,1\na,gone,1\na,big,1\nb,,1\nbig,a,99\n"
    project = study(one_layer(tables, rules, ["a"], hops=9, **layer), {"r.csv": rows})
    project.run()
    assert set(project.steps()) == {(None, "a"), ("a", "b")}
    assert project.states() == {"g:a": "fetched", "g:b": "fetched", "g:gone": "missing", "g:big": "fetched"}


def test_a_reservoir_stays_connected_and_its_coin_passes_as_often_as_expected(study):
    graph = nx.connected_watts_strogatz_graph(150, 6, 0.3, seed=1)
    project = study(
        edge_list([0], sampler={"type": "reservoir", "size": 12, "per_hop": 15}, connector=BOTH), edges_csv(graph.edges)
    )
    project.hop()
    while project.hop().hop:
        sample = project.to_networkx(sampled=True)
        assert len(sample) == 12 and nx.is_weakly_connected(sample)
    expected = sum(12 / i for i in range(13, 13 + 1200))
    assert abs(project.memory().state["passes"] - expected) < 4 * expected**0.5
    assert len(project.fetched()) > 20


def test_rank_degree_uses_no_edge_twice_and_pays_for_every_neighbours_degree(study):
    project = crawled(study, [5], {"type": "rank_degree", "rho": 0, "walkers": 1})
    assert project.steps()[:2] == [("5", "4"), ("4", "0")]
    assert len(set(map(frozenset, project.steps()))) == len(project.steps())
    assert len(project.fetched()) == 6 and "exhausted" in project.report_of_run.stopped["g"]

    graph = nx.gnm_random_graph(40, 90, seed=4)
    project = crawled(study, [0], {"type": "rank_degree", "rho": 1, "score": "observed"}, edges_csv(graph.edges))
    distances = nx.single_source_shortest_path_length(graph, 0)
    levels = [distances[int(node)] for node in project.order()]
    assert levels == sorted(distances.values())
    assert len(set(map(frozenset, project.steps()))) == len(project.steps()) == graph.subgraph(distances).size()


@pytest.mark.parametrize("sampler", ["rank_degree", "radices"])
def test_an_exhausted_ranking_finds_no_more_when_run_again(study, sampler):
    seeds = [f"s{n}" for n in range(25)]
    project = crawled(study, seeds, {"type": sampler, "walkers": 1}, edges_csv((seed, f"{seed}x") for seed in seeds))
    before = project.steps(), project.memory().state
    assert not project.run().hops and (project.steps(), project.memory().state) == before


def test_radices_walks_each_edge_once_and_always_to_the_most_followers(study):
    graph = nx.gnm_random_graph(25, 110, seed=5, directed=True)
    rows = "who,to,count\n" + "".join(f"{one},{other},{other * 7 % 25}\n" for one, other in graph.edges)
    rules = {
        "edges": {"target": "rows.to", "type": "follow"},
        "accounts": {"each": "rows", "id": "to", "properties": {"followers": "count"}},
    }
    config = one_layer({"rows": {"type": "file", "path": "r.csv", "key": "who"}}, rules, ["0", "1"], hops=9)
    config["layers"]["g"]["sampler"] = {"type": "radices", "walkers": 3}
    project = study(config, {"r.csv": rows})
    project.run()
    walked, left = [tuple(map(int, step)) for step in project.steps()], graph.copy()
    for source, target in walked:
        assert target == max(left[source], key=lambda other: other * 7 % 25)
        left.remove_edge(source, target)
    sampled = {(int(one[2:]), int(other[2:])) for one, other in project.to_networkx(sampled=True).edges()}
    assert len(walked) > 30 and sampled == set(walked) | {edge[::-1] for edge in walked if graph.has_edge(*edge[::-1])}


def test_degree_leaves_out_nobody_who_scores_higher(study):
    graph = nx.barabasi_albert_graph(400, 6, seed=6)
    seeds = list(range(50, 250))
    project = crawled(study, seeds, {"type": "degree", "k": 12}, edges_csv(graph.edges), stop={"hops": 2})
    scores = {node: len(set(graph[node]) & set(seeds)) for node in graph if node not in seeds}
    chosen = [int(node) for node, hop in project.fetched().items() if hop == 2]
    assert sorted(map(scores.get, chosen)) == sorted(scores.values())[-12:]


SPIKYBALL_ODDS = [
    ({"variant": "edgeball"}, [1, 1, 2, 1]),
    ({"variant": "hubball"}, [16, 16, 32, 1]),
    ({"variant": "coreball"}, [1, 1, 18, 9]),
    ({"variant": "fireball"}, [1, 1, 2, 4]),
    ({"variant": "firecoreball"}, [1, 1, 18, 36]),
    (
        {"variant": "uniform", "weights": {"source": {"size": 1}, "target": {"size": 2}, "edge": {"weight": 1}}},
        [27, 0, 6, 1],
    ),
]


@pytest.mark.parametrize(
    ("settings", "odds"),
    SPIKYBALL_ODDS,
    ids=lambda each: each["variant"] if isinstance(each, dict) else "",
)
def test_spikyballs_first_draw_has_the_published_odds(study, settings, odds):
    files = {
        "edges.csv": "source,target,weight\np,x,1\np,y,1\np,z,2\nq,z,1\n",
        "annotations.csv": "key,size\ng:p,3\ng:x,3\ng:y,0\n",
    }
    project = study(edge_list(["p", "q"], sampler={"type": "spikyball", "edges": 1, **settings}), files)
    project.hop()
    drawn = Counter(
        (pick.parent[2:], pick.key[2:]) for selection in project.selections(400) for pick in selection.picks
    )
    counts = [drawn[tuple(edge)] for edge in ("px", "py", "pz", "qz")]
    expected = [400 * each / sum(odds) for each in odds]
    assert sum(counts) == 400 and all(count == 0 for count, mean in zip(counts, expected, strict=True) if not mean)
    assert (
        sum((count - mean) ** 2 / mean for count, mean in zip(counts, expected, strict=True) if mean) < 16.27
    )  # p = 0.001


def test_random_draws_each_candidate_alike_and_a_layers_weight_scales_that(study):
    rows = "source,target,target_layer\n" + "".join(f"a,{name},{layer}\n" for layer in "gh" for name in "xy")
    config = edge_list(["a"]) | {"sampler": {"type": "random", "k": 1, "layer_weights": {"h": 3}}}
    config["layers"]["h"] = config["layers"]["g"]
    project = study(config, {"edges.csv": rows})
    project.hop()
    counts = Counter(selection.picks[0].key for selection in project.selections(600))
    expected = {"g:x": 75, "g:y": 75, "h:x": 225, "h:y": 225}
    assert sum((counts[key] - mean) ** 2 / mean for key, mean in expected.items()) < 16.27


def test_degree_by_reported_followers_and_among_the_latest_found(study):
    rules = {
        "edges": {"target": "rows.to", "type": "follow"},
        "accounts": {"each": "rows", "id": "to", "properties": {"followers": "count"}},
    }
    rows = "who,to,count\na,unknown,\na,large,90\na,middle,50\nlarge,small,5\n"
    for scope, third in (("all", "middle"), ("last_hop", "small")):
        sampler = {"type": "degree", "k": 1, "score": "reported", "scope": scope}
        config = one_layer(
            {"rows": {"type": "file", "path": "r.csv", "key": "who"}}, rules, ["a"], hops=3, sampler=sampler
        )
        project = study(config, {"r.csv": rows})
        project.run()
        assert project.order() == ["a", "large", third]


def test_on_a_complete_graph_dfs_makes_a_path_bfs_a_star_and_every_pass_of_a_reservoir_swaps(study):
    complete = edges_csv(nx.complete_graph(12).edges)
    for sampler, parents in (("dfs", 11), ("bfs", 1)):
        assert (
            len({node.get("parent") for node in crawled(study, [0], sampler, complete).nodes().values()} - {None})
            == parents
        )
    members, passes = None, 0
    project = study(edge_list([0], connector=BOTH), complete)
    project.run()
    for attempts in range(1, 9):
        project.configure(
            edge_list([0], connector=BOTH, sampler={"type": "reservoir", "size": 6, "max_attempts": attempts})
        )
        project.hop()
        state = project.memory().state
        assert members is None or len(members - set(state["members"])) == state["passes"] - passes
        members, passes = set(state["members"]), state["passes"]
    assert passes > 1
