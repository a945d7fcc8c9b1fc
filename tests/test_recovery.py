import os
import random
import shutil
import signal
import sqlite3
import threading
import time
import zlib
from contextlib import closing, suppress
from pathlib import Path

import networkx as nx
import pytest
from fake_telegram import post
from fake_youtube import channel_id, watch
from studies import edge_list, edges_csv

from layercrawl import LayercrawlError
from layercrawl.archive.store import Store


def seeded(telegram, concurrency):
    sampler = {"type": "forest_fire", "p_burn": 0.4, "per_hop": 12}
    connector = {"concurrency": concurrency}
    return telegram.config(
        ["chan0", "other1"], connector=connector, sampler=sampler, filter={"min_followers": 50}, stop={"hops": 6}
    )


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.002)


def crossing_world(telegram, youtube, api, seed):
    """Three layers that link each other. The forum has a batch, pages and a fallback, and each layer a filter."""
    chance, names = random.Random(seed), [f"name{at:02}" for at in range(30)]

    def links():
        name = chance.choice(names)
        spellings = [f"youtube.com/@{name}", f"youtube.com/user/old{name}", f"youtube.com/channel/{channel_id(name)}"]
        return [f"t.me/{chance.choice(names)}", watch(name, chance.randint(1, 4)), chance.choice(spellings)]

    for name in names:
        posts = [post(at + 1, f"see f/{chance.choice(names)}", links=links() if at < 2 else []) for at in range(22)]
        telegram.channel(name, *posts, subscribers=chance.randrange(200))
        videos = (" ".join(links()) for _ in range(3))
        youtube.channel(
            name, *videos, username=f"old{name}", subscribers=chance.randrange(200), featured=chance.sample(names, 1)
        )

    def forum(call):
        if call.path[0] == "users":
            return 200, [
                {"name": name, "fans": 7 * int(name[4:])} for name in call.query["n"].split(",") if name[-1] != "3"
            ]
        page, own = int(call.query.get("p", 0)), random.Random(call.path[1])
        if call.path[0] == "scraped":
            return 200, own.sample(names, 2)
        return (
            (500, {}) if page == 2 and call.path[1][-1] == "8" else (200, own.sample(names, 4)[2 * page - 2 : 2 * page])
        )

    api.answer = forum
    common = {"type": "request", "base_url": api.url, "requests_per_second": 2000, "retries": 0}
    on_forum = {"each": "messages", "source": {"field": "id", "as": "message"}, "type": "link"}
    on_forum["target"] = {"field": "text", "regex": r"f/(\w+)", "layer": "forum"}
    layer = {"filter": {"min_followers": 40}, "sampler": {"type": "forest_fire", "per_hop": 5}}
    config = youtube.beside(telegram.config(names[:2], parser={"edges": on_forum}, **layer), **layer)
    config["layers"]["forum"] = layer | {
        "connector": {
            "common": common,
            "user": {"endpoint": "users?n=$node_names", "batch": 3, "key": "name"},
            "follows": {"endpoint": "follows/$node_name", "pages": {"type": "page", "send": "p"}},
        },
        "fallback": {"scraped": common | {"endpoint": "scraped/$node_name"}},
        "parser": {"node": {"followers": "user.fans"}, "edges": {"target": ["follows", "scraped"], "type": "follow"}},
    }
    return config | {"stop": {"hops": 4}}


def test_a_crawl_across_platforms_that_is_cut_off_again_and_again_ends_the_same(
    study, telegram, youtube, api, monkeypatch
):
    config = crossing_world(telegram, youtube, api, 1)
    calm = study(config)
    calm.run()
    graph = calm.everything()
    assert {node.get("source") for node in calm.nodes().values()} >= {
        "telegram",
        "youtube api",
        "request",
        "fallback: request",
    }

    chance, transaction, left, cuts = random.Random(0), Store.transaction, [0], 0

    def failing(store):
        left[0] -= 1
        if left[0] < 0:
            raise LayercrawlError("The power is gone")
        return transaction(store)

    project = study(config)
    telegram.latency = youtube.latency = api.latency = lambda: chance.random() * 0.005
    with monkeypatch.context() as patch:
        patch.setattr(Store, "transaction", failing)
        while left[0] <= 0:
            left[0] = chance.randint(2, 20)
            with suppress(LayercrawlError):
                project.run()
            cuts += 1
    assert cuts > 10
    assert project.everything() == graph
    assert project.rebuilds_the_same()


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send Ctrl-C to one process")
def test_ctrl_c_stops_cleanly_and_the_same_command_finishes_the_hop(study, telegram):
    names = [telegram.channel(f"chan{n}").name for n in range(30)]
    is_stopped = threading.Event()
    telegram.latency = lambda: 0.2 if len(telegram.requests) < 25 or is_stopped.wait(25) else 0
    project = study(telegram.config(names))
    process = project.start("hop")
    wait_for(lambda: len(telegram.requests) > 5)
    assert "A crawl is running" in project.cli("status").stderr
    assert len(project.network()) == 30
    process.send_signal(signal.SIGINT)
    errors = process.communicate(timeout=30)[1].decode()
    is_stopped.set()
    assert process.returncode == 130
    assert "Nothing fetched is lost" in errors and "Traceback" not in errors and "Task" not in errors
    assert project.status()["open_hop"] == 1
    telegram.latency = lambda: 0
    project.hop()
    assert project.fetched() == dict.fromkeys(names, 1)
    assert len(telegram.requests) <= 31


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send Ctrl-C to one process")
def test_ctrl_c_in_the_middle_of_neo4js_reply_is_an_interrupt_and_nothing_worse(neo4j):
    def for_a_while(use):
        for _ in range(1000):
            use("UNWIND range(1, 20000) AS n RETURN collect(toString(n)) AS all")

    def shared(text):
        with neo4j.shared():
            neo4j.record(text)

    chance, before = random.Random(0), signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        for use in [neo4j.record, lambda text: neo4j.write(lambda tx: tx.run(text)), shared] * 5:
            with pytest.raises(KeyboardInterrupt):
                threading.Timer(chance.uniform(0.01, 0.06), os.kill, (os.getpid(), signal.SIGINT)).start()
                for_a_while(use)
            assert neo4j.record("RETURN 1 AS one") == {"one": 1}
    finally:
        signal.signal(signal.SIGINT, before)


def test_a_second_crawl_of_one_project_is_refused(study, telegram):
    telegram.latency = lambda: 4
    project = study(telegram.config(["telegram"]))
    process = project.start("hop")
    wait_for(lambda: telegram.requests)
    with pytest.raises(LayercrawlError, match="Another hop"):
        project.hop()
    process.communicate()
    assert process.returncode == 0


def test_the_database_can_be_deleted_damaged_or_killed(local_study, telegram):
    telegram.channel("harbour", post(1, links=["ferry"]))
    telegram.channel("ferry", post(1, forward="harbour/1"))
    project = local_study(telegram.config(["harbour"], stop={"hops": 2}))
    hops = []

    def crash_once(hop):
        hops.append(hop)
        if len(hops) == 1:
            project.db_status().process().kill()

    assert project.run(on_hop=crash_once).hops == hops and len(hops) > 1
    assert project.notes.text.count("Neo4j has stopped, and is started again") == 1
    export, requests = project.exported(), len(telegram.requests)

    first = project.db_status()
    shutil.rmtree(project.folder / ".layercrawl")
    project.cli("rebuild")
    assert first.process() is None
    assert project.exported() == export

    project.db_stop()
    for file in (project.folder / ".layercrawl/neo4j/data/databases/neo4j").glob("neostore*"):
        file.write_bytes(b"damaged")
    assert "layercrawl rebuild" in project.cli("status", status=1).stderr
    project.rebuild()
    assert project.exported() == export
    assert len(telegram.requests) == requests


def test_every_edge_leads_to_the_archived_reply_that_it_came_from(study, telegram):
    telegram.tangled_world(1)
    project = study(telegram.config(["chan0", "chan1"]))
    project.hop()
    positions = project.rows("MATCH ()-[e:PRODUCTION|CURATION]->() RETURN DISTINCT e.page")
    assert positions
    with closing(sqlite3.connect(project.folder / "archive.sqlite")) as db:
        for position in positions:
            url, body = db.execute("SELECT url, body FROM pages WHERE position = ?", position).fetchone()
            assert (
                zlib.decompress(body).decode()
                == telegram.answer(telegram.calls[telegram.requests.index(url.removeprefix(telegram.url))])[1]
            )
        assert os.environ["TEST_NEO4J_PASSWORD"] not in "".join(db.iterdump())


@pytest.mark.parametrize(
    "stored", sorted((Path(__file__).parent / "data").glob("format-*")), ids=lambda path: path.name
)
def test_a_project_stored_in_any_format_opens_whole(study, stored):
    project = study("name: stored", {"archive.sqlite": (stored / "archive.sqlite").read_bytes()})
    expected, network = nx.read_graphml(stored / "expected.graphml", force_multigraph=True), project.network()
    assert set(network) == set(expected)
    assert all(data.items() <= network.nodes[key].items() for key, data in expected.nodes(data=True))
    assert project.ties() == {(a, data["kind"], b): data["weight"] for a, b, data in expected.edges(data=True)}
    sample = project.to_networkx(sampled=True)
    if (stored / "sampled.graphml").exists():
        assert nx.utils.edges_equal(sample.edges(), nx.read_graphml(stored / "sampled.graphml").edges())
    else:
        assert set(project.accounts(fetched=True)["key"]) <= set(sample)


def test_a_graph_of_an_older_format_is_made_anew(study):
    project = study(edge_list(["a"]), edges_csv(["ab"]))
    project.hop()
    before = project.everything()
    project.table("MATCH (p:_Project), (a:Account) SET p.format = 1 REMOVE a.source", write=True)
    assert project.everything() == before


def test_newer_formats_are_refused(study):
    project = study(edge_list(["a"]), edges_csv(["ab"]))
    project.hop()
    project.table("MATCH (p:_Project) SET p.format = 99", write=True)
    with pytest.raises(LayercrawlError, match="graph has format 99"):
        project.status()
    with closing(sqlite3.connect(project.folder / "archive.sqlite")) as db:
        db.execute("PRAGMA user_version = 99")
    with pytest.raises(LayercrawlError, match=r"archive\.sqlite has format 99"):
        project.status()


def test_an_older_copy_of_the_archive_is_noticed(study):
    project = study(edge_list(["a"]), edges_csv(["ab", "bc"]))
    project.hop()
    older = (project.folder / "archive.sqlite").read_bytes()
    project.hop()
    (project.folder / "archive.sqlite").write_bytes(older)
    with pytest.raises(LayercrawlError, match="older copy"):
        project.hop()
    project.rebuild()
    assert project.fetched() == {"a": 1}


def test_a_database_belongs_to_one_project_and_other_nodes_are_left_alone(study, neo4j):
    first = study(edge_list(["a"]), edges_csv(["ab"]))
    first.hop()
    second = study(edge_list(["a"]), edges_csv(["ac"]))
    second.hop()
    for command in (first.hop, first.rebuild, first.status):
        with pytest.raises(LayercrawlError, match="another project"):
            command()
    second.table("CREATE (:Note {text: 'mine'})", write=True)
    second.rebuild()
    assert second.rows("MATCH (n:Note) RETURN n.text") == [["mine"]]

    third = study(edge_list(["a"]), edges_csv(["ab"]))
    neo4j.write(lambda tx: tx.run("CREATE (:Account {iban: 1})"))
    with pytest.raises(LayercrawlError, match="not this project's"):
        third.hop()
