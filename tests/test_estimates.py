import json
import random
import statistics

import networkx as nx
import pytest
from fake_telegram import post
from studies import edge_list, edges_csv

from layercrawl import ConfigError
from layercrawl.estimates import InvalidSample, _rows

BOTH = {"direction": "both"}
F = edges_csv(["01", "02", "03", "04", "12", "45"])


def walked(study, sampler, files=F, connector=BOTH):
    project = study(edge_list([0], sampler=sampler, connector=connector), files)
    project.run()
    return project


def test_estimates_undo_the_walks_bias_towards_hubs(study):
    graph = nx.barabasi_albert_graph(80, 2, seed=3)
    rows = "".join(
        f"g:{node},{'hub' if degree > 4 else 'small'},{degree},{degree * 3}\n" for node, degree in graph.degree
    )
    files = edges_csv(graph.edges) | {"annotations.csv": f"key,size,friends,fans\n{rows}"}
    project = walked(study, {"type": "non_backtracking", "trap_cap": 8000}, files)
    degrees = [degree for _, degree in graph.degree]
    hubs = sum(degree > 4 for degree in degrees) / 80
    assert sum(graph.degree[int(target)] > 4 for _, target in project.steps()) / len(project.steps()) > 2 * hubs

    hub = json.loads(project.cli("estimate", "size", "--format", "json").stdout)[0]
    assert hub["value"] == "hub" and hub["estimate"] == pytest.approx(hubs, abs=0.02)
    assert hub["low"] < hub["estimate"] < hub["high"] < hub["low"] + 0.04
    assert project.estimate("fans", burn_in=50).rows[0].estimate == pytest.approx(
        3 * statistics.mean(degrees), rel=0.04
    )
    by_neighbours = project.estimate(reported="friends").rows
    assert [row.estimate for row in by_neighbours[1:]] == pytest.approx(
        [degrees.count(degree) / 80 for degree in sorted(set(degrees))], abs=0.015
    )
    with pytest.raises(InvalidSample, match="for only 0 of the 80"):
        project.estimate(reported="fans")
    with pytest.raises(InvalidSample, match="80 of the 80 neighbours have no count"):
        project.estimate(reported="followers")
    with pytest.raises(ConfigError, match='No visited account has the property "colour"'):
        project.estimate("colour")


def test_the_interval_covers_the_truth_about_95_times_in_100():

    graph, chance, covered = nx.barabasi_albert_graph(300, 3, seed=1), random.Random(1), 0
    truth, neighbours = 2 * graph.size() / len(graph), {node: list(graph[node]) for node in graph}
    for _ in range(300):
        at, terms = 0, []
        for _ in range(2000):
            at = chance.choice(neighbours[at])
            terms.append({len(neighbours[at]): 1 / len(neighbours[at])})
        mean = _rows(terms, "size")[0]
        covered += mean.low <= truth <= mean.high
    assert 0.91 < covered / 300 < 0.985


@pytest.mark.parametrize(
    ("sampler", "connector", "message"),
    [
        ("snowball", BOTH, "drawn by snowball"),
        ({"type": "random_walk", "mode": "teleport"}, BOTH, "the walk jumps"),
        ({"type": "random_walk", "direction": "out"}, None, "the walk jumps"),
        ({"type": "random_walk", "trap_cap": 20}, BOTH, "too few"),
        ("random_walk", None, "ties run one way"),
    ],
)
def test_invalid_samples_are_refused_with_the_reason(study, sampler, connector, message):
    assert message in walked(study, sampler, connector=connector).cli("estimate", status=1).stderr


def test_mutual_ties_need_only_one_list_and_changed_settings_spoil_a_walk(study):
    project = walked(study, "random_walk", edges_csv(nx.wheel_graph(6).to_directed().edges), None)
    assert project.estimate().rows[0].estimate == pytest.approx(20 / 6, abs=0.1)
    project.configure(edge_list([0], sampler={"type": "random_walk", "kinds": "follow", "trap_cap": 1100}))
    project.run()
    with pytest.raises(InvalidSample, match="settings were changed"):
        project.estimate()


def test_ties_read_from_messages_are_refused(study, telegram):
    for name, other in ("ab", "bc", "ca"):
        telegram.channel(f"chan_{name}", post(1, links=[f"chan_{other}"]))
    project = study(telegram.config(["chan_a"], sampler="random_walk", stop={"hops": 5}))
    project.run()
    with pytest.raises(InvalidSample, match="ties run one way"):
        project.estimate()
