import json
import re
import sys
import zipfile
from hashlib import sha256

import known_world
import pytest
from conftest import empty
from fake_telegram import post
from studies import SHARED, edge_list, edges_csv, one_layer

from layercrawl import ConfigError, LayercrawlError, Project
from layercrawl.graph.writer import Writer


def test_the_methods_section_follows_the_record(known):
    text, record = known.methods(known.folder / "methods.md")
    assert (known.folder / "methods.md").read_text(encoding="utf-8") == text
    assert json.loads((known.folder / "methods.json").read_text(encoding="utf-8")) == record
    assert [hop["hop"] for hop in record["hops"]] == [1, 2]
    assert all(hop["started"] <= hop["ended"] and hop["version"] for hop in record["hops"])
    requests = sum(hop["layers"]["telegram"]["requests"] for hop in record["hops"])
    for statement in (
        record["hops"][0]["started"][:19].replace("T", " "),
        "The random seed was 7.",
        "Telegram's public web preview",
        f"with {requests} requests",
        "started from 2 seeds",
        "We selected 3 accounts by snowball sampling (Goodman 1961)",
        "Reading was cut short for 1 account",
        "Filters (min_followers: 50) exclude 1 account",
        "1 missing",
    ):
        assert statement in text
    assert known.cli("methods").stdout == text


def test_a_change_of_the_config_is_shown_and_recorded(study):
    project = study(edge_list(["a"]), edges_csv(["ab", "bc", "bd"]))
    with pytest.raises(LayercrawlError, match="Nothing has been collected"):
        project.methods()
    project.hop()
    project.hop()
    assert "changed" not in project.notes.text + project.methods().text
    project.configure(edge_list(["a"], random_seed=2, sampler={"type": "random", "k": 1}))
    project.hop()
    text = project.methods().text
    assert "random_seed from 1 to 2" in project.notes.text
    assert re.search("Before hop 3, the configuration was changed: .*random_seed from 1 to 2", text)
    assert "1 account by snowball" in text and "1 account by simple random sampling of the candidates (k: 1" in text


def test_a_refresh_asks_only_for_what_is_new_and_keeps_the_past(study, telegram):
    old = [post(number, links=["ferry"] * (number == 1)) for number in range(1, 60)]
    telegram.channel("harbour", *old, subscribers=100, number=1)
    telegram.channel("pier", subscribers=7)
    project = study(telegram.config(["harbour", "pier"]))
    project.hop()
    before = project.nodes()["telegram:harbour"]
    assert project.refresh(older_than="7d").hop is None

    telegram.channel("harbour", *old, post(2000, links=["ferry"]), subscribers=150, number=1)
    del telegram.channels["pier"]
    telegram.requests.clear()
    project.cli("refresh", "--older-than", "0")
    harbour, pier = (project.nodes()[f"telegram:{name}"] for name in ("harbour", "pier"))
    assert "/s/harbour" in telegram.requests and not any("before" in path for path in telegram.requests)
    assert (harbour["followers"], harbour["earlier_followers"], harbour["hop"]) == (150, [100], 1)
    assert harbour["first_fetched_at"] == before["fetched_at"] < harbour["fetched_at"]
    assert harbour.get("sampler") == before.get("sampler") and not harbour["truncated"]
    assert (pier["state"], pier["followers"], pier["last_check"][:7]) == ("fetched", 7, "missing")
    assert project.ties() == {("telegram:harbour", "mention", "telegram:ferry"): 2}
    assert "Known accounts were read again in hop 2" in project.methods().text
    assert project.rebuilds_the_same()
    project.hop()
    assert project.states()["telegram:ferry"] == "missing"


def test_a_refresh_counts_no_tie_twice_and_dates_each(study):
    project = study(edge_list(["a"]), edges_csv(["ab", "ac"]))
    project.hop()
    (project.folder / "edges.csv").write_text(edges_csv(["ab", "ad"])["edges.csv"])
    project.refresh(older_than=0)
    seen = project.rows("MATCH (:Account)-[e]->(b:Account) RETURN b.handle, e.first_seen, e.last_seen ORDER BY b.key")
    (_, first, last), lost, new = seen
    assert first < last and (lost, new) == (["c", first, first], ["d", last, last])
    assert set(project.ties().values()) == {1}
    assert project.rebuilds_the_same()


def test_retry_fetches_the_failed_and_nobody_else(study, telegram):
    for name in ("harbour", "ferry"):
        telegram.channel(name)
    telegram.fault = {"/s/ferry": (500, "")}.get
    project = study(telegram.config(["harbour", "ferry", "later"], connector={"retries": 0}))
    project.hop()
    assert project.states()["telegram:ferry"] == "failed"
    telegram.fault = lambda path: None
    telegram.channel("later")
    telegram.requests.clear()
    project.cli("retry")
    assert telegram.requests == ["/s/ferry"]
    assert project.fetched() == {"harbour": 1, "ferry": 2}
    assert project.retry().hop is None
    project.retry(missing=True)
    assert set(project.states().values()) == {"fetched"}
    assert not any(node.get("reason") for node in project.nodes().values())
    assert project.rebuilds_the_same()


def unpacked(neo4j, pack, folder):
    copy = Project.unpack(pack, folder)
    with (folder / "layercrawl.yaml").open("a", encoding="utf-8") as config:
        config.write(SHARED)
    empty(neo4j)
    return copy


def test_a_pack_gives_the_same_export_elsewhere_and_holds_no_secret(known, neo4j, tmp_path):
    (known.folder / ".env").write_text("KEY=from-the-env-file")
    config = known.folder / "layercrawl.yaml"
    text, changed = re.subn(r"api_key: .*", "api_key: written-plainly # in-a-comment", config.read_text("utf-8"))
    config.write_text(text, "utf-8")
    known.match_link(known_world.PIER, known_world.OTHER)
    export, methods = known.exported(), known.methods().text
    known.cli("pack", str(tmp_path / "study.zip"))
    with zipfile.ZipFile(tmp_path / "study.zip") as pack:
        content = b"".join(map(pack.read, pack.namelist()))
    assert changed and not re.search(b"from-the-env-file|written-plainly|in-a-comment|TEST_NEO4J", content)
    copy = unpacked(neo4j, tmp_path / "study.zip", tmp_path / "elsewhere")
    assert copy.export(tmp_path / "copy.graphml").path.read_bytes() == export
    assert copy.methods().text == methods
    with pytest.raises(ConfigError, match="not empty"):
        Project.unpack(tmp_path / "study.zip", tmp_path / "elsewhere")


def test_unpacking_and_rebuilding_run_no_command(study, neo4j, tmp_path):
    script = f"open({str(tmp_path / 'ran')!r}, 'w'); print('{{\"to\": \"b\"}}')"
    connector = {"out": {"type": "command", "command": [sys.executable, "-c", script, "$node_name"]}}
    config = one_layer(connector, {"edges": {"target": "out.to", "type": "follow"}}, "seeds.csv")
    project = study(config, {"seeds.csv": "handle\na\n"})
    project.hop()
    (tmp_path / "ran").unlink()
    export = project.exported()
    project.pack(tmp_path / "study.zip")
    copy = unpacked(neo4j, tmp_path / "study.zip", tmp_path / "elsewhere")
    copy.rebuild()
    assert copy.export(tmp_path / "copy.graphml").path.read_bytes() == export
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("files", "manifest", "complaint"),
    [
        ({"../outside": b"x"}, {}, "names the file"),
        ({"files/../../outside": b"x"}, {}, "names the file"),
        ({".env": b"x"}, {}, "names the file"),
        ({"layercrawl.yaml": b"neo4j: {uri: x}"}, {}, "names a Neo4j server"),
        ({}, {"format": 99}, "newer layercrawl"),
        ({}, {"sha256": {"layercrawl.yaml": "0", "archive.sqlite": "0"}}, "has changed"),
        ({}, {"sha256": {}}, "lacks"),
    ],
)
def test_an_unsound_pack_leaves_nothing_behind(tmp_path, files, manifest, complaint):
    files = {"layercrawl.yaml": b"name: x", "archive.sqlite": b""} | files
    digests = {name: sha256(content).hexdigest() for name, content in files.items()}
    with zipfile.ZipFile(tmp_path / "p.zip", "w") as pack:
        for name, content in (
            files | {"manifest.json": json.dumps({"format": 1, "sha256": digests} | manifest)}
        ).items():
            pack.writestr(name, content)
    with pytest.raises(ConfigError, match=complaint):
        Project.unpack(tmp_path / "p.zip", tmp_path / "new")
    assert [path.name for path in tmp_path.iterdir()] == ["p.zip"]


def test_a_rebuild_that_fails_midway_can_be_run_again(known, monkeypatch):
    graph = known.everything()
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(Writer, "write", lambda *_: 1 / 0)
        known.rebuild()
    known.rebuild()
    assert known.everything() == graph
