import pytest
from fake_telegram import post
from studies import Notes

from layercrawl import ConfigError
from layercrawl.config.loader import load_config
from layercrawl.config.seeds import Seed, read_seeds
from layercrawl.naming import Naming

CONFIG = """\
name: news
window: {since: 2026-01-01, until: 2026-06-30}
seeds:
  telegram:
    - harbour
layers:
  telegram:
    connector: {type: telegram, base_url: "http://127.0.0.1:1"}
    filter:
      min_followers: 1000
      languages: [de, no]
    sampler: {type: forest_fire, p_burn: 0.5}
    stop: {accounts: 500}
"""


def seeds_of(project):
    config, source = load_config(project.folder)
    return read_seeds(config, source, Naming(config.platforms()), Notes().note)


@pytest.mark.parametrize(
    ("right", "wrong", "complaint"),
    [
        (
            "forest_fire",
            "snowbal",
            ':12: layers.telegram.sampler.type: unknown type "snowbal". Did you mean "snowball"?',
        ),
        (
            "{type: forest_fire, p_burn: 0.5}",
            "degre",
            ':12: layers.telegram.sampler: unknown type "degre". Did you mean',
        ),
        ("{type: forest", "{typ: forest", ':12: layers.telegram.sampler.typ: unknown key "typ". Did you mean "type"?'),
        ("p_burn: 0.5", "p_burn: 5", ":12: layers.telegram.sampler.p_burn: this should be less than or equal to 1"),
        ("p_burn: 0.5", "direction: inn", 'Did you mean "in"?'),
        (
            "min_followers",
            "min_folowers",
            ':10: layers.telegram.filter.min_folowers: unknown key "min_folowers". Did you',
        ),
        ("1000", "1.000", ':10: layers.telegram.filter.min_followers: "1.000" is not a whole number'),
        ("[de, no]", "[German]", ':11: layers.telegram.filter.languages: "German" is not a language code'),
        ("[de, no]", "[de, ua]", ':11: layers.telegram.filter.languages: no text is ever labelled "ua"'),
        ("2026-01-01", "01/02/2026", ':2: window.since: "01/02/2026" is not a date'),
        ("2026-06-30", "2025-06-30", ":2: window.until: this is earlier"),
        ("accounts: 500", "time: soon", ':13: layers.telegram.stop.time: "soon" cannot be read'),
        ('"http://127.0.0.1:1"', "${BASE}", "put quotes around a value that holds ${NAME}"),
        ("name: news", "name: a\nname: b", ":2: name: this key appears twice"),
        ("- harbour", "- @harbour", ":5: not valid YAML"),
        ("    - harbour", "\t- harbour", "Use spaces"),
        ("- harbour", "- har bour", ':5: seeds.telegram: "har bour" is no Telegram username'),
        ("- harbour", "- https://t.me/+AbCdEfGh", "invitation"),
        ("- harbour", "- https://x.com/gull", "is on twitter, not telegram"),
        ("- harbour", "- 'DW News':", "is empty"),
        ("\n    - harbour", " seeds.csv", ":4: seeds.telegram: there is no file"),
        (
            "http://127.0.0.1:1",
            "${NOT_SET_ANYWHERE}",
            ":8: layers.telegram.connector.base_url: NOT_SET_ANYWHERE is not set",
        ),
        ("127.0.0.1:1", "127.0.0.1:1/s/", "a scheme and a host and nothing else"),
        ("layers:\n", "layers:\n  again: {connector: telegram}\n", "a platform has one layer at most"),
        (
            "    stop:",
            "    parser: {node: {state: x}}\n    stop:",
            ":13: layers.telegram.parser.node.state: layercrawl sets",
        ),
        ("    stop:", "    parser: {node: {x: 'a..b'}}\n    stop:", "is not a path"),
        ("name: news", "neo4j: {uri: 'http://localhost'}", ":1: neo4j.uri: write it like"),
        ("name: news", "name: &a [*a]", "too deeply nested"),
        ("name: news", "name: " + "[" * 5000, "nested too deeply"),
        (CONFIG, "just words", ":1: expected settings"),
        (CONFIG, "", "no layer is defined"),
    ],
    ids=lambda value: value[:20],
)
def test_an_error_names_its_line_and_cause_before_anything_starts(local_study, right, wrong, complaint):
    project = local_study(CONFIG.replace(right, wrong))
    with pytest.raises(ConfigError) as error:
        project.hop()
    assert str(error.value).startswith("layercrawl.yaml:")
    assert complaint in str(error.value)
    assert not (project.folder / ".layercrawl" / "neo4j").exists()


def test_an_alias_bomb_is_refused(local_study):
    lines = ["a0: &a0 [x, x]", *(f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, 12))]
    with pytest.raises(ConfigError, match="too large"):
        local_study("\n".join(lines)).check()


def test_a_config_from_windows_reads_the_same(local_study):
    clean, _ = load_config(local_study(CONFIG).folder)
    assert clean.layers["telegram"].filter.languages == ["de", "no"]
    assert load_config(local_study("\ufeff" + CONFIG.replace("\n", "\r\n")).folder)[0] == clean


def test_variables_come_from_the_env_file_and_stay_out_of_plain_text(local_study):
    text = CONFIG.replace("http://127.0.0.1:1", "${BASE}").replace("news", "${BASE}")
    config, _ = load_config(local_study(text, {".env": "\ufeffBASE=http://127.0.0.1:2\r\n"}).folder)
    assert (config.name, config.layers["telegram"].connector.base_url) == ("${BASE}", "http://127.0.0.1:2")


def test_seeds_in_every_form(local_study):
    forms = "- 'DW News': DWnews\n    - https://t.me/Pier/12\n    - '@Ferry'\n"
    forms += "    - ferry\n    - 0123\n    - -1001234567\n    - null"
    more = "\n  youtube: [{DW News: 'https://youtube.com/@DW'}, 'https://youtu.be/abcdefghijk']"
    more += "\n  x: [https://x.com/DWNews]"
    assert seeds_of(local_study(CONFIG.replace("- harbour", forms + more))) == [
        Seed("telegram:dwnews", "DW News"),
        *(Seed(f"telegram:{name}") for name in ("pier", "ferry", "id:0123", "id:1234567", "null")),
        Seed("youtube:@dw", "DW News"),
        Seed("youtube:abcdefghijk", is_message=True),
        Seed("twitter:dwnews"),
    ]


@pytest.mark.parametrize(
    ("content", "actor"),
    [
        ("harbour\n\n# a note\n@Ferry\n", None),
        ("\ufeffHandle\r\nharbour\r\nferry\r\n", None),
        ("My seeds\n\nurl\nhttps://t.me/harbour\nt.me/ferry\n", None),
        ("harbour;\nferry;\n", None),
        ('sep=,\nOur seeds\n""\nhandle\nharbour\nferry\n', None),
        ("Sample\n\nhandle\nharbour\nferry\n", None),
        ("Seeds, Telegram\nname,telegram\nPort,harbour\nname,telegram\nPort,ferry\n", "Port"),
        ("Name;Handle;Party\nPort, Inc.;harbour;x\n;;\nPort, Inc.;ferry;y\n", "Port, Inc."),
        ("id,actor,telegram\n1,Port,harbour\n2,Nobody,\n3,Port,ferry\n", "Port"),
    ],
)
def test_seed_files_as_people_save_them(local_study, content, actor):
    project = local_study(CONFIG.replace("\n    - harbour", " s.csv"), {"s.csv": content})
    assert [seed[:2] for seed in seeds_of(project)] == [("telegram:harbour", actor), ("telegram:ferry", actor)]


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("Kanal\n@harbour\n@ferry\n", "no header says which column"),
        ("handle\n", "holds no seeds"),
        ("Port,harbour\nBoats,ferry\n", "no header says which column"),
        ("name,handle\nPort,harbour\nBoats,\n", "s.csv:3:"),
    ],
)
def test_a_doubtful_seed_file_is_refused(local_study, content, complaint):
    with pytest.raises(ConfigError, match=complaint):
        seeds_of(local_study(CONFIG.replace("\n    - harbour", " s.csv"), {"s.csv": content}))


def test_named_seeds_make_actors_and_follow_the_config(study, telegram):
    telegram.channel("harbour", post(1))
    config = telegram.config([{"Port": "harbour"}])
    config["seeds"]["twitter"] = [{"Port": "PortNews"}, {"Typo": "oops"}]
    project = study(config)
    project.hop()
    assert "stored but not fetched" in project.notes.text
    controls = "MATCH (actor:Actor)-[c:CONTROLS]->(a) RETURN actor.name, c.source, a.key ORDER BY a.key"
    assert len(project.rows(controls)) == 3
    config["seeds"]["twitter"].pop()
    project.configure(config)
    project.hop()
    assert project.rows(controls) == [["Port", "seed", "telegram:harbour"], ["Port", "seed", "twitter:portnews"]]
    assert project.states() == {"telegram:harbour": "fetched", "twitter:portnews": "discovered"}
    assert len(project.nodes("Actor")) == 1
    assert project.network().nodes["twitter:portnews"]["actor"] == "Port"
