import csv
import json
import re
import sqlite3
import zipfile
import zlib
from contextlib import closing
from itertools import chain

import known_world
import networkx as nx
import openpyxl
import pytest
from fake_telegram import post
from fake_youtube import channel_id, key_of, watch
from studies import edge_list, edges_csv

from layercrawl import ConfigError

# A link in another account's text is part of that account's message, and stays.
THEIRS = re.compile(rb"(?i)(?<!t\.me/)(?<!t\.me/c/)(zoltana|secondself|7654321)|private words|her own bio")


def with_zoltana(telegram):
    own = (post(number, "private words", links=["ferry"]) for number in range(1, 30))
    telegram.channel("zoltana", *own, also=["secondself"], description="her own bio", number=7654321)
    telegram.channel("harbour", post(1, links=["zoltana", "ferry"]), post(2, links=["secondself/3", "c/7654321"]))
    telegram.channel("ferry", post(1, "Timetable", links=["pier"]))
    telegram.channel("pier", post(1, links=["zoltana", "secondself", "harbour"]))
    return telegram.config(["harbour"], stop={"hops": 5})


def pages(project):
    with closing(sqlite3.connect(project.folder / "archive.sqlite")) as db:
        return b"".join(zlib.decompress(body) for (body,) in db.execute("SELECT body FROM pages"))


def files_with(project, pattern):
    found = (path for path in project.folder.rglob("*") if path.is_file() and pattern.search(path.read_bytes()))
    return {path.relative_to(project.folder).as_posix() for path in found}


def test_no_byte_of_a_forgotten_account_is_left_in_the_project(local_study, telegram):
    project = local_study(with_zoltana(telegram))
    project.hop()
    project.hop()
    others = {tie: weight for tie, weight in project.ties().items() if "telegram:zoltana" not in tie}
    assert THEIRS.search(pages(project)) and any("neo4j" in name for name in files_with(project, THEIRS))
    assert "Nothing was erased" in project.cli("forget", "secondself", status=1).stderr

    said = project.cli("forget", "secondself", "--yes").stdout
    assert "1 account (telegram:zoltana) with 29 messages" in said and "out.graphml, which names it" in said
    assert files_with(project, THEIRS) == {"out.graphml"}
    assert not THEIRS.search(pages(project))
    assert project.ties() == others

    telegram.requests.clear()
    project.run()
    assert telegram.requests == ["/s/pier"]
    assert not THEIRS.search(repr(project.everything()).encode())
    assert "We erased 1 account" in project.methods().text


def test_a_forgotten_seed_is_not_fetched_again_and_others_keep_their_forwards(study, telegram):
    config = with_zoltana(telegram) | {"seeds": {"telegram": ["zoltana", "harbour"]}}
    telegram.channel("harbour", post(1, "A copy", forward="zoltana/1", links=["ferry"]))
    project = study(config)
    project.hop()
    remains = " ".join(project.forget("telegram:zoltana").remains)
    assert "layercrawl.yaml, which names it" in remains and "only logical" in remains
    assert project.nodes("Message")["telegram:harbour/1"]["text"].startswith("A copy")
    telegram.requests.clear()
    project.run()
    project.refresh(older_than=0)
    # Its second name was not known when it was erased, but its profile gives it away.
    assert [path for path in telegram.requests if THEIRS.search(path.encode())] == ["/s/secondself"]
    assert project.states()["telegram:secondself"] == "private"
    assert set(THEIRS.findall(repr(project.everything()).encode() + pages(project))) == {b"secondself"}
    assert project.rebuilds_the_same()


def test_all_that_a_filter_rejects_can_be_forgotten(known):
    ties = known.ties()
    with pytest.raises(ConfigError, match="min_followers"):
        known.forget(rejected="min_follower")
    assert known.forget(rejected="min_followers").accounts == [known_world.SPAM]
    assert known_world.SPAM not in known.nodes()
    assert known.ties() == ties


@pytest.mark.parametrize("sampler", ["snowball", "random_walk", "dfs", "reservoir", "rank_degree", "frontier"])
def test_a_page_of_many_accounts_loses_only_the_forgotten_and_the_crawl_goes_on(study, sampler):
    names = [f"name{at}" for at in range(12)]
    edges = [(a, names[(at + step) % 12]) for at, a in enumerate(names) for step in (1, 2, 11)]
    edges += [pair for name in names for pair in ((name, "zoltana"), ("zoltana", name))]
    project = study(edge_list(names[:3], sampler=sampler, stop={"accounts": 6}), edges_csv(edges))
    project.run()
    others = {tie for tie in project.ties() if "g:zoltana" not in tie}
    project.forget("g:zoltana")
    assert set(project.ties()) == others
    assert not THEIRS.search(pages(project) + (project.folder / "archive.sqlite").read_bytes())
    fetched = len(project.fetched())
    project.configure(edge_list(names[:3], sampler=sampler, stop={"accounts": 10}))
    project.run()
    assert len(project.fetched()) > fetched and "g:zoltana" not in project.nodes()
    assert not THEIRS.search(project.export(project.folder / "s.graphml", sampled=True).path.read_bytes())


def test_an_import_is_rewritten_without_the_forgotten(study, monkeypatch):
    monkeypatch.setattr("layercrawl.privacy.forgetting.SEARCHED_AT_ONCE", 5)  # so every name is cut in two
    users = [{"id": "7654321", "username": "zoltana", "description": "her own bio"}, {"id": "22", "username": "other"}]
    tweets = [
        {"id": "901", "author_id": "7654321", "text": "private words", "created_at": "2026-01-01T00:00:00Z"},
        {"id": "902", "author_id": "22", "text": "kept", "created_at": "2026-01-01T00:00:00Z"},
    ]
    project = study("name: x", {"t.jsonl": json.dumps({"data": tweets, "includes": {"users": users}, "__twarc": {}})})
    project.import_file(project.folder / "t.jsonl")
    erased = project.forget("zoltana")
    assert "t.jsonl, which names it" in erased.remains
    assert [message["text"] for message in project.nodes("Message").values()] == ["kept"]
    assert not THEIRS.search(pages(project) + (project.folder / "archive.sqlite").read_bytes())

    (project.folder / "later.jsonl").write_bytes((project.folder / "t.jsonl").read_bytes().replace(b"901", b"903"))
    project.import_file(project.folder / "later.jsonl")
    assert not THEIRS.search(repr(project.everything()).encode() + pages(project))


def tweets_file(*tweets, users):
    data = [{"created_at": "2026-01-01T00:00:00Z"} | each for each in tweets]
    return json.dumps({"data": data[:-1], "includes": {"users": users, "tweets": data[-1:]}, "__twarc": {}})


def test_a_later_import_brings_no_forgotten_account_back_under_a_new_name(study):
    her = {"id": "7654321", "username": "zoltana", "description": "her own bio"}
    other = {"id": "22", "username": "other"}
    own = {"id": "901", "author_id": "7654321", "text": "private words"}
    quoting = {"id": "904", "author_id": "22", "text": "kept", "referenced_tweets": [{"type": "quoted", "id": "903"}]}
    quoting["entities"] = {"mentions": [{"id": "7654321", "username": "secondself"}]}
    later = tweets_file(
        own | {"id": "902"}, quoting, own | {"id": "903"}, users=[her | {"username": "secondself"}, other]
    )
    project = study("name: x", {"first.jsonl": tweets_file(own, own, users=[her]), "later.jsonl": later})
    project.import_file(project.folder / "first.jsonl")
    project.forget("zoltana")
    project.import_file(project.folder / "later.jsonl")
    assert list(project.nodes("Message")) == ["twitter:904"] and len(project.nodes()) == 1
    assert not THEIRS.search(project.stored_bytes())
    assert project.import_file(project.folder / "later.jsonl").hop is None
    assert project.rebuilds_the_same()


def test_a_forgotten_account_is_known_by_its_id_among_many_that_are_fetched_together(study, youtube):
    youtube.channel("zoltana", "private words", description="her own bio")
    youtube.channel(
        "harbour", "See https://youtube.com/@secondself, https://youtube.com/@ferry and " + watch("zoltana", 2)
    )
    youtube.channel("ferry", "Timetable", featured=["zoltana"])
    project = study(youtube.config(["@zoltana"], top={"stop": {"hops": 5}}))
    project.hop()
    project.forget("youtube:@zoltana")
    youtube.channel("zoltana", "private words", "private words", description="her own bio")
    youtube.channels[channel_id("zoltana")].handle = "secondself"
    project.configure(youtube.config(["@harbour"], top={"stop": {"hops": 5}}))
    project.run()
    assert project.states() == {
        key_of("harbour"): "fetched",
        key_of("ferry"): "fetched",
        "youtube:@secondself": "private",
    }
    assert not re.search(rb"(?i)UCzoltana|private words|her own bio", project.stored_bytes())
    assert project.rebuilds_the_same()


ORIGINALS = re.compile(r"(?i)harbour|ferry|pier|faraway|gone|spam|studio|other|anna|\bben\b|wahl|timetable|news\.ex")
CONTENT = re.compile(r"(?i)anna|wahl|timetable|news\.ex|green")
EXPORTS = [
    *({"level": level} for level in ("accounts", "messages", "actors")),
    *({"table": table} for table in ("accounts", "messages")),
    {"shared": "urls"},
    {"sampled": True},
    {"rejected": True},
]


def test_a_pseudonymised_export_holds_no_original_identifier(known):
    ids = [key.partition(":")[2] for label in ("Account", "Message") for key in known.nodes(label)]
    for options in EXPORTS:
        file = known.folder / ("out.csv" if "table" in options else "out.graphml")
        assert ORIGINALS.search(known.export(file, **options).path.read_text("utf-8"))
        text = known.export(file, pseudonymise=True, **options).path.read_text("utf-8")
        assert not ORIGINALS.search(text) and not any(each in text for each in ids), options


@pytest.mark.parametrize(
    ("name", "table"), [("x.gexf", None), ("x.csv", None), ("x.mpx", None), ("x.xlsx", "messages")]
)
def test_no_format_lets_an_identifier_through(known, name, table):
    for file in known.export(known.folder / name, table=table, pseudonymise=True).files:
        if zipfile.is_zipfile(file):
            text = repr([list(sheet.values) for sheet in openpyxl.load_workbook(file)])
        else:
            text = file.read_text("utf-8")
        assert not re.search(r"(?i)harbour|ferry|\bpier|faraway|studio|anna|wahl|timetable|news\.ex", text)


def test_pseudonyms_are_stable_and_keep_the_structure(known):
    known.cli("export", "first.graphml", "--pseudonymise", "--keep", "Party")
    known.rebuild()
    second = known.export(known.folder / "second.graphml", pseudonymise=True, keep=["Party"]).path
    assert second.read_bytes() == (known.folder / "first.graphml").read_bytes()
    hidden = nx.read_graphml(second, force_multigraph=True)
    alike = nx.isomorphism.categorical_node_match(["Party", "followers", "layer"], [None] * 3)
    assert nx.is_isomorphic(hidden, known.network(), alike)


@pytest.mark.parametrize("level", ["accounts", "messages", "actors"])
def test_the_order_of_pseudonymised_rows_says_nothing_of_the_names(known, monkeypatch, level):
    monkeypatch.setattr("layercrawl.export.sheets.SORTED_PIECE", 2)
    plain = known.export(known.folder / "plain.csv", level=level)
    hidden = known.export(known.folder / "hidden.csv", level=level, pseudonymise=True)
    nodes, edges = (list(csv.DictReader(file.read_text("utf-8").splitlines())) for file in hidden.files)
    keys, ends = [row["Id"] for row in nodes], [(row["Source"], row["Target"]) for row in edges]
    assert (keys, ends) == (sorted(keys), sorted(ends))
    assert (len(keys), len(ends)) == (plain.nodes, plain.edges) and {*chain(*ends)} <= set(keys)


def test_an_export_of_ids_holds_no_content(known):
    text = known.export(known.folder / "m.csv", table="messages", ids_only=True).path.read_text("utf-8")
    assert "telegram:harbour/1" in text and not CONTENT.search(text)
    known.cli("export", "ids.graphml", "--ids-only")
    assert set(nx.read_graphml(known.folder / "ids.graphml")) == set(known.network())
    assert not CONTENT.search((known.folder / "ids.graphml").read_text("utf-8"))
