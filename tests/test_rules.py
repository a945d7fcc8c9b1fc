from datetime import UTC, datetime

import pytest
from fake_telegram import post
from studies import edge_list, one_layer

from layercrawl import ConfigError


def test_a_layers_rules_add_to_its_connectors_and_rebuild_applies_them(study, telegram):
    telegram.channel("harbour", post(1, "Thanks to ig:Gull and ig:tern, again ig:gull"), description="Founded 1921")
    project = study(telegram.config(["harbour"]))
    project.hop()
    parser = {
        "node": {"founded": {"field": "profile.description", "regex": r"\d{4}", "as": "integer"}},
        "edges": {
            "each": "messages",
            "source": {"field": "id", "as": "message"},
            "target": {"field": "text", "regex": r"ig:(\w+)", "layer": "instagram"},
            "type": "credit",
            "properties": {"at": {"field": "time", "as": "time"}},
        },
    }
    project.configure(telegram.config(["harbour"], parser=parser))
    with pytest.raises(ConfigError, match="layercrawl rebuild"):
        project.hop()
    assert project.ties() == {}
    assert "earlier state" in project.notes.text
    project.rebuild()
    assert project.ties() == {("telegram:harbour", "credit", f"instagram:{name}"): 1 for name in ("gull", "tern")}
    assert project.nodes()["telegram:harbour"]["founded"] == 1921
    assert project.rows("MATCH ()-[e:CURATION]->() RETURN DISTINCT e.at") == [[datetime(2026, 1, 1, 12, tzinfo=UTC)]]
    assert telegram.requests == ["/s/harbour"]


def test_the_papers_form_of_rules(study):
    config = """
    seeds: {g: [a]}
    layer:
      g:
        connector: {type: edgelist, path: edges.csv}
        parser:
          edges:
            source: $node_name
            target: [{type: like, field: "edges.[].liked", regex: null}, {field: "edges.[].shared"}]
            type: repost
          node:
            display_name: {field: "edges[0].title", regex: null}
            subscriber_count: {field: "edges[0].fans", regex: null}
    """.replace("\n    ", "\n")
    project = study(config, {"edges.csv": "source,target,liked,shared,title,fans\na,b,c,d,Alpha,12\nb,a,,,Beta,lots\n"})
    project.hop()
    assert set(project.ties()) == {("g:a", "follow", "g:b"), ("g:a", "like", "g:c"), ("g:a", "repost", "g:d")}
    assert [project.nodes()["g:a"][name] for name in ("name", "display_name", "followers")] == ["Alpha", "Alpha", 12]
    project.hop()
    assert "could not read subscriber_count as integer: 1 value" in project.notes.text


def test_a_runaway_regex_is_stopped_and_named(study):
    parser = {"node": {"x": {"field": "edges[0].note", "regex": r"(?:a|aa)+$"}}}
    project = study(edge_list(["a"], parser=parser), {"edges.csv": f"source,target,note\na,b,{'a' * 80}!\n"})
    with pytest.raises(ConfigError, match="ran for over"):
        project.hop()
    project.configure(edge_list(["a"]))
    project.rebuild()
    assert project.fetched() == {"a": 1}


def test_a_platforms_links_move_to_its_new_layer_on_rebuild(study, telegram):
    telegram.channel("harbour", post(1, links=["https://x.com/gull"]))
    config = telegram.config(["harbour"])
    project = study(config, {"e.csv": "source,target\ngull,tern\n"})
    project.hop()
    config["layers"]["birds"] = {"platform": "twitter", "connector": {"type": "edgelist", "path": "e.csv"}}
    project.configure(config)
    with pytest.raises(ConfigError, match="rebuild"):
        project.hop()
    project.rebuild()
    project.hop("birds")
    assert project.states() == {"telegram:harbour": "fetched", "birds:gull": "fetched", "birds:tern": "discovered"}


def test_a_layer_taken_out_of_the_config_keeps_its_data_and_its_name(study, telegram):
    telegram.channel("harbour", post(1, links=["ferry"]), post(2, "x", links=["pier"]))
    parser = {"edges": {"target": {"field": "profile.title", "layer": "g"}, "type": "named"}}
    config = telegram.config(
        ["harbour"], filter={"keywords": "message", "until": "2026-05-01"}, parser=parser, stop={"time": "2h"}
    )
    project = study(config)
    project.hop()
    before = project.everything()
    project.configure("name: nothing left")
    assert project.everything() == before
    project.rebuild()
    assert project.everything() == before
    project.configure({"layers": {"tg": config["layers"]["telegram"]}})
    with pytest.raises(ConfigError, match='crawled as the layer "telegram"'):
        project.hop()


def test_a_tables_own_ids_make_one_node_of_several_names(study):
    rows = "user,id,now,friend\na,7,a2,b\na2,7,a2,c\nb,8,b,a2\n"
    parser = {"identity": {"id": "id", "aliases": "now"}, "edges": {"target": "friend", "type": "follow"}}
    project = study(one_layer({"type": "file", "path": "f.csv", "key": "user"}, parser, ["a"], hops=5), {"f.csv": rows})
    project.run()
    assert project.stored_edges() == {("g:7", "follow", "g:8"), ("g:8", "follow", "g:7")}
    assert project.nodes()["g:7"]["aliases"] == ["g:a", "g:a2"]
