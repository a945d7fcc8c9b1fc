"""Configs in spiderexpress's forms, with invented data."""

import re

import pytest

from layercrawl import ConfigError
from layercrawl.config.loader import load_config
from layercrawl.config.spiderexpress import convert_project

AS_IN_ITS_README = """
db_url: sqlite:///
db_schema:
empty_seeds: stop
max_iteration: 10000
layers:
  class:
    eager: false
    connector:
      csv:
        node_list_location: data/nodes.csv
        edge_list_location: data/edges.csv
        mode: out
    routers:
      - all:
          source: source
          target:
            - field: target
              dispatch_with: class
    sampler:
      random:
        n: 2
project_name: pupils
seeds:
  class: ["1", 13]
"""
FILES = {
    "nodes.csv": "name,Nick Name,state\n" + "".join(f"{number},Pupil {number},here\n" for number in range(1, 15)),
    "edges.csv": "source,target,Note,views\n1,2,,1\n1,2,,1\n1,3,@Gull or @tern,7\n1,4,,1\n13,4,,1\n4,5,,1\n6,1,,1\n",
}


def converted(study, config, files=FILES):
    project = study(None)
    (project.folder / "old" / "data").mkdir(parents=True)
    for name, text in files.items():
        (project.folder / "old" / "data" / name).write_text(text, encoding="utf-8")
    (project.folder / "old" / "p.pe.yml").write_text(config, encoding="utf-8")
    said = project.cli("init", "--from-spiderexpress", "old/p.pe.yml").stderr
    written = (project.folder / "layercrawl.yaml").read_text("utf-8")
    project.configure(re.sub(r"random_seed: \d+", "random_seed: 3", written))  # it is drawn afresh for each project
    return project, said


def test_a_config_like_its_readmes_converts_and_crawls(study):
    project, said = converted(study, AS_IN_ITS_README)
    assert "edges are drawn" in said
    project.run()
    assert sorted(project.fetched().values())[:4] == [1, 1, 2, 2]
    assert project.ties() == {
        (f"class:{source}", "all", f"class:{target}"): weight
        for source, target, weight in ((1, 2, 2), (1, 3, 1), (1, 4, 1), (13, 4, 1), (4, 5, 1))
    }
    assert [project.nodes()["class:5"][name] for name in ("nick_name", "column_state", "state")] == [
        "Pupil 5",
        "here",
        "fetched",
    ]


def test_patterns_constants_tags_and_a_seed_file(study):
    router = """      - credit:
          source: source
          seen: views
          target: [{field: Note, pattern: '@(\\w+)', dispatch_with: twitter, via: "it's `text`"}]
    sampler:
      spikyball: {layer_max_size: 9, sampler: {edge_probability: {coefficient: 2, weights: {seen: 1}}}}
max_iteratoins: 3
seed_file: data/seeds.json
"""
    config = (
        AS_IN_ITS_README.replace("10000", "0").replace("mode: out", "mode: both").partition("    sampler:")[0] + router
    )
    tag = "!!python/object:spiderexpress.types.Configuration"
    project, said = converted(study, tag + config, FILES | {"seeds.json": '{"class": [1]}'})
    assert "max_iteratoins: spiderexpress ignores this" in said
    sampler = load_config(project.folder)[0].layers["class"].sampler[0]
    assert (sampler.type, sampler.edges, sampler.weights.edge) == ("spikyball", 9, {"seen": 2})
    assert len(project.run().hops) == 1
    assert ("class:6", "all", "class:1") in project.ties()
    assert project.rows("MATCH ()-[e {kind: 'credit'}]->(a:Account) RETURN a.key, e.via, e.seen ORDER BY a.key") == [
        [f"twitter:{name}", "it's `text`", "7"] for name in ("gull", "tern")
    ]


def test_the_form_of_its_first_version(study):
    config = "!ponyexpress:Configuration\nconnector: {csv: {edge_list_location: data/edges.csv, mode: out}}\n"
    config += "strategy: snowball\nseed_file: data/seeds.txt\nbatch_size: 150\nnode_table: {name: n, columns: {}}\n"
    project, said = converted(study, config, FILES | {"seeds.txt": "13\r\n\r\n"})
    project.run()
    assert (said, project.stored_edges()) == (
        "",
        {("network:13", "link", "network:4"), ("network:4", "link", "network:5")},
    )


@pytest.mark.parametrize(
    ("right", "wrong", "complaint"),
    [
        ("csv:", "tiktok:", 'p.yml:9: layers.class.connector: the plug-in "tiktok" does not run here'),
        ("dispatch_with", "dispatch", "p.yml:15: .* needs a `field` and `dispatch_with`"),
        ("layers:", "leyers:", "no spiderexpress config"),
    ],
)
def test_what_cannot_be_converted_is_named_and_leaves_no_project(tmp_path, right, wrong, complaint):
    (tmp_path / "p.yml").write_text(AS_IN_ITS_README.replace(right, wrong), encoding="utf-8")
    with pytest.raises(ConfigError, match=complaint):
        convert_project(tmp_path / "p.yml", tmp_path / "new", print)
    assert not (tmp_path / "new").exists()
