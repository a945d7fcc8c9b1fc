import re

import networkx as nx
import pytest
from fake_telegram import post
from studies import edge_list, edges_csv

from layercrawl.statements import FOLDER

F = edges_csv(["01", "02", "03", "04", "12", "45"])
BOTH = {"direction": "both"}
CHAIN = edges_csv((n, n + 1) for n in range(30))


def test_snowball_goes_level_by_level_and_records_how_it_got_there(study):
    project = study(edge_list([0], connector=BOTH), F)
    project.run()
    assert project.fetched() == {"0": 1, "1": 2, "2": 2, "3": 2, "4": 2, "5": 3}
    last = project.nodes()["g:5"]
    assert (last["sampler"], last["parent"], last["discovered_hop"]) == ("snowball", "g:4", 2)


def test_a_samplers_direction_limits_what_it_follows(study):
    project = study(edge_list([4], connector=BOTH, sampler={"type": "snowball", "direction": "out"}), F)
    project.run()
    assert project.states() == {"g:4": "fetched", "g:5": "fetched", "g:0": "discovered"}


@pytest.mark.parametrize("sampler", ["snowball", "forest_fire"])
@pytest.mark.parametrize("others", [0, 300])
def test_a_small_hop_takes_the_start_of_a_large_one(study, sampler, others):
    """Also where nearly all of the first candidates are tied the wrong way."""
    edges = edges_csv([*((0, n) for n in range(1, 41)), *((f"in{n}", 0) for n in range(others))])
    orders = []
    for accounts in (4, 41):
        config = edge_list(
            [0], connector=BOTH, sampler={"type": sampler, "direction": "out"}, stop={"accounts": accounts}
        )
        (project := study(config, edges)).run()
        assert sorted(project.fetched().values()) == [1] + [2] * (accounts - 1)
        orders.append(project.order())
    assert orders[0] == orders[1][:4]


def test_degree_takes_the_best_connected_first(study):
    project = study(edge_list([1, 4], connector=BOTH, sampler={"type": "degree", "k": 1}, stop={"hops": 2}), F)
    project.run()
    assert project.fetched() == {"1": 1, "4": 1, "0": 2}


@pytest.mark.parametrize(("score", "winner"), [("observed", "shared"), ("weighted", "heavy")])
def test_degree_counts_neighbours_or_weights(study, score, winner):
    rows = "source,target,weight,kind\na,heavy,9,\na,heavy,1,like\na,heavy,1,link\na,shared,1,\nb,shared,1,\n"
    project = study(
        edge_list(["a", "b"], sampler={"type": "degree", "k": 1, "score": score}, stop={"hops": 2}), {"edges.csv": rows}
    )
    project.run()
    assert project.fetched()[winner] == 2


def test_a_fire_that_always_burns_is_breadth_first(study):
    graph = nx.gnm_random_graph(100, 250, seed=3, directed=True)
    project = study(edge_list([0], sampler={"type": "forest_fire", "p_burn": 1}), edges_csv(graph.edges))
    project.run()
    assert project.fetched() == {str(n): d + 1 for n, d in nx.single_source_shortest_path_length(graph, 0).items()}


def test_an_account_burns_with_its_probability_and_passes_on_all_or_none(study):
    edges = [(f"s{n}", f"leaf{n}_{leaf}") for n in range(1000) for leaf in range(3)]
    config = edge_list([f"s{n}" for n in range(1000)], sampler={"type": "forest_fire", "p_burn": 0.3}, stop={"hops": 2})
    project = study(config, edges_csv(edges))
    project.run()
    burnt = project.rows("MATCH (a:Account {hop: 2}) RETURN a.parent, count(*)")
    assert {count for _, count in burnt} == {3}
    assert abs(len(burnt) - 300) < 4 * (1000 * 0.3 * 0.7) ** 0.5


def test_a_fire_that_goes_out_is_rekindled_at_one_account(study):
    edges = [(seed, f"{seed}{leaf}") for seed in "ab" for leaf in range(3)]
    project = study(edge_list(["a", "b"], sampler={"type": "forest_fire", "p_burn": 0}), edges_csv(edges))
    assert [hop.layers["g"].states["fetched"] for hop in project.run().hops] == [2, 3, 3]


def test_a_hop_repeats_rounds_until_per_hop_is_reached(study):
    project = study(edge_list([0], sampler={"type": "snowball", "per_hop": 4}, stop={"hops": 3}), CHAIN)
    project.run()
    assert project.fetched() == {str(n): (n + 7) // 4 for n in range(9)}


def test_with_no_stop_run_fetches_the_seeds_and_shows_the_next_hop(study):
    project = study(edge_list([0], stop={}), F)
    assert project.run().next_hop["g"].requests == 4
    assert project.run().hops == []
    assert project.fetched() == {"0": 1}


def test_none_is_seeds_only(study):
    project = study(edge_list([0], sampler="none"), F)
    project.run()
    assert project.fetched() == {"0": 1}


@pytest.mark.parametrize("what", ["accounts", "requests"])
def test_a_budget_is_met_exactly_and_raising_it_goes_on(study, what):
    star = edges_csv(("hub", n) for n in range(50))
    project = study(edge_list(["hub"], stop={what: 10}), star)
    assert f"stop.{what} (10)" in project.run().stopped["g"]
    first = set(project.fetched())
    assert len(first) == 10
    assert project.hop().hop is None
    project.configure(edge_list(["hub"], stop={what: 25}))
    project.run()
    assert len(project.fetched()) == 25 and first < set(project.fetched())


def test_a_request_budget_covers_retries_and_holds_under_concurrency(study, telegram):
    names = [telegram.channel(f"chan{n}", *map(post, range(1, 50))).name for n in range(8)]
    telegram.fault = lambda path: (500, "") if len(telegram.requests) == 2 else None
    project = study(telegram.config(names, connector={"concurrency": 8}, stop={"requests": 11}))
    project.run()
    assert len(telegram.requests) == project.status()["layers"]["telegram"]["requests"] == 11
    assert len(project.fetched()) == 3


def test_a_time_budget_ends_a_hop_and_leaves_the_rest_pending(study, telegram):
    names = [telegram.channel(f"chan{n}").name for n in range(60)]
    telegram.latency = lambda: 0.1
    project = study(telegram.config(names, stop={"time": "1s"}))
    assert "stop.time" in project.run().stopped["telegram"]
    assert set(project.states().values()) == {"fetched", "selected"}


def test_layers_share_the_projects_budget_and_count_their_own_hops(study):
    layer = {"connector": {"type": "edgelist", "path": "edges.csv"}}
    layers = {"g": layer | {"stop": {"hops": 2}}, "h": layer}
    project = study({"seeds": {"g": [0], "h": [0]}, "layers": layers, "stop": {"accounts": 7}}, CHAIN)
    project.run()
    assert [each["accounts"]["fetched"] for each in project.status()["layers"].values()] == [2, 5]


def test_a_layer_with_no_limit_does_not_run_on_alone(study):
    layer = {"connector": {"type": "edgelist", "path": "edges.csv"}}
    project = study({"seeds": {"g": [0], "h": [0]}, "layers": {"g": layer | {"stop": {"hops": 2}}, "h": layer}}, CHAIN)
    report = project.run()
    assert len(report.hops) == 2 and "no stop of its own" in report.stopped["h"]


def test_each_sampler_file_runs_as_pasted_and_scans_nothing(study, neo4j):
    study(edge_list([0], stop={"hops": 1}), F).run()
    for path in (FOLDER / "samplers").glob("*.cypher"):
        text = path.read_text(encoding="utf-8")
        pasted = re.search(r":params (.*?)\n(?!// {5})", text, re.S)[1].replace("//", "")
        with neo4j.session() as session:
            parameters = session.run(
                "RETURN " + pasted.replace("telegram:durov", "g:0").replace("telegram", "g")
            ).value()[0]
            result = session.run(f"PROFILE {text}", parameters | {"p_burn": 1})
            assert any(result.single()) == (path.stem not in ("seeds", "manual", "eligible", "actors", "imported")), (
                path.stem
            )
            plan = result.consume().profile["args"]["string-representation"]
            # Neighbours are found by expanding, never by going through all candidates for each account.
            assert "Scan" not in plan and ("(layer, state)" in text or "(layer, state)" not in plan), path.stem
