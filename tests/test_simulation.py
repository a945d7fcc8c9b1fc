"""The simulation: its measures against networkx and SciPy, and its samplers against the Cypher ones."""

from collections import Counter
from itertools import pairwise

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import yaml
from fake_platforms import FakeBluesky
from scipy import stats
from studies import edge_list, edges_csv
from test_samplers import SHARES_ON_F, SPIKYBALL_ODDS

import layercrawl
from layercrawl import ConfigError
from layercrawl.cost import Policy
from layercrawl.draws import draw
from layercrawl.sampling.reservoir import Reservoir
from layercrawl.sampling.walks import RandomWalk
from layercrawl.simulation import grid, trials
from layercrawl.simulation.crawling import Run, crawl
from layercrawl.simulation.measures import MEASURES, WEIGHTED_KS, Judge
from layercrawl.simulation.networks import Network, of_pairs
from layercrawl.simulation.topologies import generate


def network_of(graph):
    return Network(len(graph), *np.array(list(graph.edges())).T, is_directed=graph.is_directed())


def crawled(sampler, graph, seeds=(0,), most=10**6, *, number=0, both=True, jumps=False, visits=0):
    network = graph if isinstance(graph, Network) else network_of(graph)
    run = Run.drawn(network.size, np.arange(network.size), 1, np.random.default_rng(number), is_live=not jumps)
    run = run._replace(seeds=np.array(seeds, np.int32))
    sampler = grid.sampler_of(sampler) if isinstance(sampler, str | dict) else sampler
    return crawl(sampler, network.lists(both), run, most, most_visits=visits)


F = nx.Graph([(0, 1), (0, 2), (0, 3), (0, 4), (1, 2), (4, 5)])


def test_the_cost_of_lists_and_budgets():
    tumblr = grid.POLICIES["Tumblr"]
    assert [tumblr.calls_for(length) for length in (0, 20, 21, 45)] == [1, 1, 2, 3]
    assert [policy.calls_within(3600) for policy in grid.POLICIES.values()] == [208, 833, 60, 416, 18_000, 3600]
    assert Policy(50, 200, 100).calls_within(3) == 10 and Policy(50, 1, daily_calls=7).calls_within(90_000) == 14


@pytest.mark.parametrize("name, both", [("LFR", True), ("dBA", True), ("dBA", False), ("dLFR", False)])
@pytest.mark.parametrize("longest", [4, 10**6])
def test_the_measures_agree_with_networkx_and_scipy(name, both, longest):
    network = generate(name, 400, 1)
    whole = (nx.DiGraph if network.is_directed else nx.Graph)(
        zip(network.source.tolist(), network.target.tolist(), strict=True)
    )
    order, counts = np.random.default_rng(1).permutation(400).astype(np.int32), [150, 1, 30, 400]
    rows = Judge(network).prefixes(network.lists(both, longest), order, np.array(counts))
    for count, row in zip(counts, rows, strict=True):
        by_source, by_target = (
            np.isin(end, order[:count]) & (rank < longest)
            for end, rank in zip((network.source, network.target), network._ranks, strict=True)
        )
        is_seen = by_source | by_target & both
        sample = type(whole)(zip(network.source[is_seen].tolist(), network.target[is_seen].tolist(), strict=True))
        expected = {"edges": sample.size(), "accounts": count}
        for at, kind in enumerate(["degree", "in_degree", "out_degree"][: 3 if network.is_directed else 1]):
            seen, true = (np.array([k for _, k in getattr(graph, kind) if k]) for graph in (sample, whole))
            expected[MEASURES[at]] = stats.ks_2samp(seen, true, method="asymp").statistic
            gaps = [(1 / seen[seen <= k]).sum() / (1 / seen).sum() - np.mean(true <= k) for k in range(true.max() + 1)]
            assert row[WEIGHTED_KS][at] == pytest.approx(max(map(abs, gaps)))
        expected["centrality"] = stats.spearmanr(
            [k for _, k in sample.degree], [whole.degree[v] for v in sample]
        ).statistic
        for bit, test in enumerate(("assortative", "disassortative")):
            for graph in (sample, whole):
                nx.set_node_attributes(graph, dict(enumerate((network.labels >> bit & 1).tolist())), "label")
            with np.errstate(invalid="ignore"):
                seen, true = (
                    np.nan_to_num(nx.attribute_assortativity_coefficient(g, "label")) for g in (sample, whole)
                )
            expected[test] = abs(seen - true)
            assert (true > 0.1, true < -0.05)[bit]
        if network.is_directed:
            expected["reciprocity"] = abs(nx.reciprocity(sample) - nx.reciprocity(whole))
        assert {name: row[MEASURES.index(name)] for name in expected} == pytest.approx(expected)


@pytest.mark.parametrize(
    "name, degree, reciprocity",
    [("BA", 10, 0), ("SW", 10, 0), ("LFR", 8.85, 0), ("dBA", 16.2, 0.667), ("dSW", 12.5, 0.4), ("dLFR", 21.1, 0.045)],
)
def test_the_topologies_follow_their_recipes(name, degree, reciprocity):
    network = generate(name, 100_000, 0)
    assert len(network.source) / network.size == pytest.approx(degree, rel=0.02)
    assert Judge(network).truth["reciprocity"] == pytest.approx(reciprocity, abs=0.015)


@pytest.mark.parametrize(
    "sampler",
    [
        "bfs",
        "dfs",
        "snowball",
        "forest_fire",
        {"type": "forest_fire", "p_burn": 0.1},
        {"type": "degree", "k": 7},
        {"type": "spikyball", "share": 0.4},
        "rank_degree",
        {"type": "rank_degree", "rho": 0.5},
    ],
    ids=str,
)
@pytest.mark.parametrize("direction", ["out", "both"])
def test_cypher_and_the_kernels_fetch_the_same_accounts_in_the_same_order(study, sampler, direction):
    edges = [(str(one), str(other)) for one, other in nx.gnm_random_graph(90, 300, seed=3, directed=True).edges]
    settings = {"type": sampler} if isinstance(sampler, str) else sampler
    project = study(
        edge_list([0], sampler=settings | {"direction": direction}, stop={"accounts": 60}), edges_csv(edges)
    )
    project.run()
    network, names = of_pairs(edges, is_directed=True)
    run = Run(np.array([names.index("0")], np.int32), np.array([draw(f"g:{name}") for name in names]), None, 0, 1)
    order = crawl(grid.sampler_of(sampler), network.lists(direction == "both"), run, 60).order
    assert [names[node] for node in order] == project.order() and len(order) > 10


@pytest.mark.parametrize("direction", ["out", "both"])
def test_cypher_and_the_kernel_end_with_each_reservoir_equally_often(study, direction, monkeypatch):
    # With nothing left to fetch, each first walk would take 1,000 steps.
    monkeypatch.setattr(Reservoir, "first_walk", RandomWalk(type="random_walk", trap_cap=40))
    edges = ["01", "12", "20", "03", "34", "41", "25", "54"]
    sampler = {"type": "reservoir", "size": 3, "max_attempts": 3}
    project = study(edge_list([0]), edges_csv(edges))
    project.run()
    project.configure(edge_list([0], sampler=sampler | {"direction": direction}))
    live = Counter(frozenset(int(key[2:]) for key in each.state["members"]) for each in project.selections(250))
    network, settings = network_of(nx.DiGraph([tuple(map(int, edge)) for edge in edges])), grid.sampler_of(sampler)
    simulated = Counter(
        frozenset(crawled(settings, network, range(6), number=number, both=direction == "both").visits.tolist())
        for number in range(5000)
    )
    assert live.keys() <= simulated.keys() and len(live) > 5
    assert stats.chi2_contingency([[live[each], count] for each, count in simulated.items()]).pvalue > 0.001


def test_the_model_costs_what_a_live_crawl_spends(study):
    with FakeBluesky() as fake:
        project = study(fake.config("harbour", read="follows", top={"stop": {"hops": 2}}))
        project.run()
        policy = project.plan(budget="1s", nodes=1000, page=2).policy
        assert Network(4, np.zeros(3, int), np.arange(1, 4), is_directed=True).calls(policy, False).sum() == len(
            fake.requests
        )


@pytest.mark.parametrize("sampler, expected", [each for each in SHARES_ON_F if each[0]["type"] != "frontier"], ids=str)
def test_visit_shares_on_f(sampler, expected):
    settings = {name: value for name, value in sampler.items() if name != "jump_to"} | {"trap_cap": 300_000}
    visits = crawled(settings, F, jumps="jump_to" in sampler, visits=300_000).visits
    assert np.bincount(visits) / len(visits) == pytest.approx(expected, abs=0.01)
    if sampler["type"] == "non_backtracking":
        assert set(visits[1:-1][visits[2:] == visits[:-2]]) == {3, 5}
    if sampler == {"type": "random_walk"}:
        network = network_of(F)
        for by_neighbours in (True, False):
            assert Judge(network).estimated_ks(network.lists(True), visits, by_neighbours=by_neighbours) < 0.01


def test_a_walk_is_trapped_and_wastes_no_step_on_a_cycle():
    walk = crawled("random_walk", F, visits=10**5)
    assert len(walk.visits) == walk.visits_before[5] + 1 + 1000
    assert len(set(crawled("non_backtracking", nx.cycle_graph(50), visits=49).visits)) == 49


def test_a_fire_burns_all_of_a_nodes_neighbours_or_none_half_of_the_time():
    tree = nx.balanced_tree(2, 11)
    order = crawled("forest_fire", tree, range(1023, 2047), 1024 + 300, both=False, jumps=True).order
    children = Counter((node - 1) // 2 for node in order[1024:].tolist() if node > 2046)
    tested = max(children) - 1023
    assert set(list(children.values())[:-1]) == {2} and abs(len(children) - tested / 2) < 2 * tested**0.5
    assert np.array_equal(
        *(np.sort(crawled(each, tree, most=63).order) for each in ("bfs", {"type": "forest_fire", "p_burn": 1}))
    )


@pytest.mark.parametrize("settings, odds", [each for each in SPIKYBALL_ODDS if set(each[0]) <= {"variant"}], ids=str)
def test_spikyballs_first_draw_has_the_published_odds(settings, odds):
    network = network_of(nx.DiGraph([(0, 2), (0, 3), (0, 4), (4, 0), (1, 4)]))  # a mutual pair weighs 2
    sampler = {"type": "spikyball", "edges": 1, **settings}
    firsts = Counter(int(crawled(sampler, network, (0, 1), 3, number=number).order[2]) for number in range(1500))
    shares = np.array([odds[0], odds[1], sum(odds[2:])]) / sum(odds)
    assert stats.chisquare([firsts[node] for node in (2, 3, 4)], shares * 1500).pvalue > 0.001


def test_a_reservoir_stays_connected_and_on_a_complete_graph_swaps_at_every_pass():
    graph = nx.connected_watts_strogatz_graph(300, 4, 0.3, seed=1)
    members = crawled({"type": "reservoir", "size": 20}, graph).visits
    assert len(set(members)) == 20 and nx.is_connected(graph.subgraph(members.tolist()))
    complete, passes = network_of(nx.complete_graph(900)), sum(10 / i for i in range(11, 1011))
    fetched = [len(crawled({"type": "reservoir", "size": 10}, complete, number=number).order) for number in range(30)]
    assert np.mean(fetched) - 10 == pytest.approx(passes, rel=0.08)


def test_a_reservoir_on_out_lists_walks_back_from_dead_ends_and_stays_connected():
    tree = nx.balanced_tree(3, 3, nx.DiGraph)
    for number in range(20):
        members = crawled({"type": "reservoir", "size": 12}, tree, both=False, jumps=True, number=number).visits
        assert len(set(members)) == 12 and nx.is_weakly_connected(tree.subgraph(members.tolist()))


def test_rank_degree_pays_for_each_neighbour_and_goes_to_the_highest_degree():
    run = Run(np.array([5], np.int32), np.arange(6), None, 0)  # neighbours are fetched in the order of their draws
    assert crawl(grid.sampler_of("rank_degree"), network_of(F).lists(True), run, 6).order.tolist() == [5, 4, 0, 1, 2, 3]
    tree = nx.balanced_tree(3, 4)
    order = crawled({"type": "rank_degree", "rho": 1}, tree).order.tolist()
    depths = [nx.shortest_path_length(tree, 0, node) for node in order]
    assert len(order) == len(tree) and all(one <= other for one, other in pairwise(depths))


@pytest.mark.parametrize("name", grid.named_methods())
def test_a_smaller_budget_is_a_prefix_and_nobody_is_paid_twice(name):
    network, sampler = generate("dLFR", 500, 0), grid.named_methods()[name].sampler
    short, long = (crawled(sampler, network, most=most, both=False, jumps=True).order for most in (130, 10**6))
    assert np.array_equal(short, long[:130]) and len(set(long)) == len(long) > 130


def test_the_papers_grid_is_written_seeded_and_resumed(local_study, monkeypatch):
    project = local_study()
    done = project.cli("simulate", "--paper", "--runs", "2", "--nodes", "300", "--output", "out")
    assert "as-published" in done.stdout and (project.folder / "out/quality.png").read_bytes()[1:4] == b"PNG"
    results = pd.read_csv(project.folder / "out/results.csv")
    assert len(results.drop_duplicates(["graph", "method", "policy", "budget_s"])) == 2520
    assert len(results[~results["test"].isin(MEASURES[-3:])].drop_duplicates(["directed", "test"])) == 10
    calls = results[results["test"] == "calls"]
    assert (calls["mean"] * calls["interval_ms"] <= calls["budget_s"] * 1000).all()
    complete = results.query("policy == 'Flickr' and budget_s == 259200 and method in ['BFS', 'DFS', 'FF']")
    assert complete.groupby("test")["mean"].mean()[list(MEASURES[:7])].tolist() == pytest.approx([0, 0, 0, 1, 0, 0, 0])
    assert set(pd.read_csv(project.folder / "out/tables.csv")["table"]) == {"II", "III", "IV", "V", "VI"}

    made, run = [], trials.Trials.run
    monkeypatch.setattr(trials.Trials, "run", lambda *both: made.append(1) or run(*both))
    options = {"graphs": ["dba"], "methods": ["MHRW", "{type: degree, k: 5}"], "policies": ["10:0.5"], "nodes": 300}
    layercrawl.simulate(project.folder / "a", runs=2, budgets=["1m"], profile="as-written", **options)
    resumed, fresh = (
        layercrawl.simulate(project.folder / name, runs=3, budgets=[60], profile="as-written", **options)
        for name in "ab"
    )
    assert len(made) == 2 + 1 + 3 and resumed.results.equals(fresh.results)


@pytest.mark.parametrize(
    "options, complaint",
    [
        ({"graphs": ["gone.csv"]}, "is no file"),
        ({"methods": ["frontier"]}, "cannot be simulated"),
        ({"methods": ["{type: bfs, max_depth: 2}"]}, "with `max_depth`"),
        ({"policies": ["twiter"]}, 'Did you mean "Twitter"'),
        ({"budgets": ["soon"]}, "Write it like 90s"),
        ({"paper": True, "graphs": ["BA"]}, "--paper fixes"),
    ],
)
def test_wrong_choices_are_named(tmp_path, options, complaint):
    with pytest.raises(ConfigError, match=complaint):
        layercrawl.simulate(tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()


def test_a_plan_uses_the_layers_api_and_its_yaml_loads(local_study):
    config = {"layers": {"mastodon": {"connector": {"type": "mastodon", "read": ["follows", "followers"]}}}}
    project = local_study(config)
    shown = project.cli("plan", "--budget", "1h", "--goal", "degree distribution", "--nodes", "20000").stdout
    assert "1h buys 1,188 requests, with 80 entries" in shown and "It is synthetic" in shown
    assert "random_walk, with counts" in shown.partition("requests ")[2].splitlines()[2] + shown.partition("±")[0]
    plan = project.plan(budget="1h", goal="most edges", nodes=20_000)
    assert [each.score for each in plan.choices] == sorted((each.score for each in plan.choices), reverse=True)
    assert not plan.choices[-1].is_like_the_best and all(each.requests <= 1188 for each in plan.choices)
    config["layers"]["mastodon"] |= yaml.safe_load(plan.yaml)["layers"]["mastodon"]
    project.configure(config)
    assert project.check() == {"mastodon": 0} and project.db_status() is None


def test_a_plan_on_the_crawl_so_far_says_that_it_is_biased(study):
    project = study(edge_list([0]), edges_csv(nx.barabasi_albert_graph(400, 3, seed=1).to_directed().edges))
    project.run()
    with pytest.raises(ConfigError, match="no rate limit"):
        project.plan(budget="1m")
    plan = project.plan(budget="1m", rate=2, page=10)
    assert "the crawl so far, with 400 accounts" in plan.stand_in and "biased stand-in" in plan.caveats[0]
    assert "synthetic" in project.plan(budget="1h", rate=2, nodes=500).stand_in
