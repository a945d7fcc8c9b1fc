"""Faults that spiderexpress has, and layercrawl must not. A kill during sampling is in test_recovery.py."""

import networkx as nx
import pytest
from fake_telegram import post
from studies import edge_list, edges_csv

from layercrawl import ConfigError
from layercrawl.platforms.telegram.connector import TelegramConnector

TWO_LAYERS = """
seeds: {one: [a]}
layers:
  one: {connector: {type: edgelist, path: one.csv}}
  two: {connector: {type: edgelist, path: two.csv}}
stop: {hops: 5}
"""
FILES = {"one.csv": "source,target,target_layer\na,a,two\n", "two.csv": "source,target\na,b\n"}


def test_a_cross_layer_edge_keeps_its_sources_layer(study):
    project = study(TWO_LAYERS, FILES)
    project.run()
    assert set(project.ties()) == {("one:a", "follow", "two:a"), ("two:a", "follow", "two:b")}
    assert set(project.ties("two")) == {("two:a", "follow", "two:b")}


def test_the_same_handle_on_two_layers_is_crawled_on_both(study):
    project = study(TWO_LAYERS.replace("{one: [a]}", "{one: [a], two: [a]}"), FILES)
    project.hop()
    assert project.states() == {"one:a": "fetched", "two:a": "fetched", "two:b": "discovered"}


def test_a_layer_needs_no_seed_of_its_own(study):
    project = study(TWO_LAYERS, FILES)
    assert project.hop("two").hop is None
    assert project.hop("one").hop == 1
    assert project.hop("two").layers["two"].states == {"fetched": 1}


def test_weights_add_up(study):
    project = study(edge_list(["a"]), {"edges.csv": "source,target,weight\na,b,2\na,c,\na,b,0.5\n"})
    project.run()
    assert project.ties() == {("g:a", "follow", "g:b"): 2.5, ("g:a", "follow", "g:c"): 1}


def test_two_kinds_of_edge_between_one_pair_both_stay(study):
    project = study(edge_list(["a"]), {"edges.csv": "source,target,kind\na,b,follow\na,b,mention\na,b,Mention\n"})
    project.run()
    assert project.ties() == {("g:a", "follow", "g:b"): 1, ("g:a", "mention", "g:b"): 2}
    assert sorted(project.rows("MATCH ()-[e]->() RETURN type(e)")) == [["CURATION"], ["RECEPTION"], ["TIE"]]


def test_hyphens_do_not_make_two_edges_one(study):
    project = study(edge_list(["a", "a-b"]), edges_csv([("a", "b-c"), ("a-b", "c")]))
    project.run()
    assert set(project.ties()) == {("g:a", "follow", "g:b-c"), ("g:a-b", "follow", "g:c")}


def test_the_random_seed_decides_the_sample(study):
    edges = list(nx.gnm_random_graph(200, 900, seed=1, directed=True).edges)

    def sample(random_seed, rows):
        project = study(
            edge_list([0, 1], random_seed=random_seed, sampler="forest_fire", stop={"accounts": 60}), edges_csv(rows)
        )
        project.run()
        return project.exported()

    assert sample(1, edges) == sample(1, edges[::-1]) != sample(2, edges)


def test_a_finished_run_does_nothing(study, telegram):
    telegram.tangled_world(1)
    project = study(telegram.config(["chan0"], stop={"hops": 2}))
    project.run()
    requests, graph = len(telegram.requests), project.everything()
    assert project.run().hops == []
    assert (len(telegram.requests), project.everything()) == (requests, graph)


@pytest.mark.parametrize(
    ("right", "wrong"), [("stop:", "stopp:"), ("path: one", "paht: one"), ("{one: [a]}", "{onee: [a]}")]
)
def test_a_misspelt_key_or_layer_is_an_error(local_study, right, wrong):
    with pytest.raises(ConfigError, match=r"layercrawl.yaml:\d: .*Did you mean"):
        local_study(TWO_LAYERS.replace(right, wrong), FILES).run()


def test_a_message_with_no_text_is_stored(study, telegram):
    telegram.channel("harbour", post(1, None), post(2, None, forward="ferry/1"))
    project = study(telegram.config(["harbour"]))
    project.hop()
    assert project.rows("MATCH (m:Message) WHERE m.text IS NULL RETURN count(m)") == [[3]]


def test_handles_that_look_like_other_things_stay_text(study):
    names = ["NA", "null", "no", "0123", "123", "1e3", "12:30", "#tag"]
    config = (
        f"seeds: {{g: [{', '.join(names[:-1])}]}}\nlayers: {{g: {{connector: {{type: edgelist, path: edges.csv}}}}}}"
    )
    project = study(config, edges_csv(zip(names, names[1:] + names[:1], strict=True)))
    project.hop()
    assert project.fetched() == dict.fromkeys(names[:-1], 1)
    project.hop()
    assert len(project.ties()) == len(names)


def test_one_connector_error_does_not_end_the_run(study, telegram, monkeypatch):
    telegram.channel("harbour", post(1, links=["cursed", "ferry"]))
    telegram.channel("ferry", post(1, links=["pier"]))
    telegram.channel("pier")
    fetch = TelegramConnector.fetch

    async def faulty(self, task, session):
        return {}["oops"] if task.accounts == ["cursed"] else await fetch(self, task, session)

    monkeypatch.setattr(TelegramConnector, "fetch", faulty)
    project = study(telegram.config(["harbour"], stop={"hops": 9}))
    assert "KeyError" in project.run().hops[1].layers["telegram"].failed["cursed"]
    assert project.fetched() == {"harbour": 1, "ferry": 2, "pier": 3}
    assert project.run().hops == []
