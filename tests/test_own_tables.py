"""Seed tables, annotations, and lists of candidates that are coded by hand."""

import csv
from pathlib import Path

import openpyxl
import pytest
from fake_telegram import post
from fake_youtube import channel_id, key_of
from studies import Notes, edge_list, edges_csv, workbook

from layercrawl import ConfigError
from layercrawl.config.columns import typed_columns

PEOPLE = [
    ["ID", "Name", "Party", "Age", "State", "Telegram", "YouTube URL", "X"],
    [1, "Anna Berg", "Green", 41, "Arnvik", "@harbour, t.me/ferry", "https://youtube.com/@Gull", None],
    [2, "Anna Berg", "Blue", 58, None, "pier", "-", "@berg @berg_alt"],
    [3, "Carl Dahl", "Blue", None, "Brisa", None, None, None],
]


def as_csv(separator, rows=PEOPLE):
    return "".join(separator.join(f'"{cell}"' if cell else "" for cell in row) + "\n" for row in rows)


FORMS = {
    "people.csv": as_csv(","),
    "saved.csv": "\ufeffTelegram and others;;;;;;;\r\n\r\n" + as_csv(";").replace("\n", "\r\n;;;;;;;\r\n"),
    "people.xlsx": workbook([["Telegram"], [], *PEOPLE]),
    "two.xlsx#Sheet 2": workbook([["Notes"]], PEOPLE),
}


@pytest.fixture
def world(telegram, youtube):
    telegram.channel("harbour", post(1, "=SUM(A1) and more", links=["market", "school", "garden"]))
    telegram.channel("ferry", post(1, links=["market"]))
    for name in ("pier", "market", "school", "garden"):
        telegram.channel(name, post(1, links=["beyond"] * (name == "market")), description=f"All about the {name}")
    youtube.channel("gull")
    return lambda seeds, **layer: youtube.beside(telegram.config([], **layer)) | {"seeds": seeds}


def controlled(project):
    rows = project.rows("MATCH (actor:Actor)-[:CONTROLS]->(a) RETURN actor.id, actor.name, actor.party, collect(a.key)")
    return {tuple(actor): set(keys) for *actor, keys in rows}


@pytest.mark.parametrize("name", FORMS)
def test_a_table_of_people_gives_actors_accounts_and_properties(study, world, name):
    seeds = dict.fromkeys(("telegram", "youtube", "twitter"), name) if name == "saved.csv" else name
    project = study(world(seeds), {name.partition("#")[0]: FORMS[name]})
    project.hop()
    assert controlled(project) == {
        ("1", "Anna Berg", "Green"): {"telegram:harbour", "telegram:ferry", key_of("gull")},
        ("2", "Anna Berg", "Blue"): {"telegram:pier", "twitter:berg", "twitter:berg_alt"},
    }
    gull = project.network().nodes[key_of("gull")]
    assert [gull[name] for name in ("party", "age", "actor_id", "state", "coded_state")] == [
        "Green",
        41,
        "1",
        "fetched",
        "Arnvik",
    ]
    assert "no account" in project.notes.text
    assert 'column "state" is stored as coded_state' in project.notes.text
    before = project.everything()
    (project.folder / name.partition("#")[0]).unlink()
    project.rebuild()
    assert project.everything() == before


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("id,name,telegram\n1,Anna,harbour\n1,Carl,ferry\n", 's.csv:3: the id 1 is "Carl" here and "Anna" above'),
        ("name,telegramm,youtube\nAnna,harbour,gull\n", 's.csv:1: unknown layer "telegramm"'),
        ("name,telegram\nAnna,Harbour News\n", 's.csv:2: "Harbour News" is no Telegram username'),
        ("name,twitter\nAnna,Harbour News\n", 's.csv:2: "Harbour News" holds a space'),
        ("name,telegram\nAnna,https://youtube.com/@gull\n", "s.csv:2: .* is on youtube, not telegram"),
        ("name,handle\nAnna,harbour\n", 's.csv:2: "harbour" could be on any layer'),
        ("telegram,party,Party\nharbour,a,b\n", 'two columns are called "party"'),
        ("telegram,include\nharbour,maybe\n", 's.csv:2: "maybe" is no decision'),
    ],
)
def test_a_doubtful_table_is_refused_with_its_line(local_study, world, content, complaint):
    with pytest.raises(ConfigError, match=complaint):
        local_study(world("s.csv"), {"s.csv": content}).check()


def test_a_row_for_each_account_may_name_its_platform(local_study, world):
    table = "Platform,Handle\nTelegram,harbour\nYouTube,gull\nX,berg\n,t.me/ferry\n"
    assert local_study(world("s.csv"), {"s.csv": table}).check() == {"telegram": 2, "youtube": 1, "twitter": 1}


def test_a_key_keeps_its_layer_even_if_the_config_has_only_another(study):
    project = study(edge_list(["a"]), edges_csv(["ab"]))
    project.hop()
    (project.folder / "annotations.csv").write_text("key,type\nformer:b,spam\ng:b,fine\n", encoding="utf-8")
    assert project.nodes()["g:b"]["type"] == "fine"
    assert "1 account (former:b)" in project.notes.text


def test_annotations_apply_at_once_to_filters_queries_and_exports_and_can_be_taken_back(study, world, telegram):
    rules = {"accounts": "coalesce(account.type, '') <> 'spam'"}
    project = study(world("people.csv", filter=rules), {"people.csv": FORMS["people.csv"]})
    project.hop()
    before, file = project.everything(), project.folder / "annotations.csv"
    file.write_text(
        "key;id;type;score;party\ntelegram:market;;outlet;0,5;\nhttps://t.me/School;;spam;2;\ntelegram:beyond;;spam;;\n"
        "youtube:@gull;;video;;Red\n;2;politician;;\n",
        encoding="utf-8",
    )
    nodes = project.network().nodes
    assert (nodes["telegram:market"]["type"], nodes["telegram:market"]["score"]) == ("outlet", 0.5)
    assert (nodes[key_of("gull")]["party"], nodes["telegram:pier"]["type"]) == ("Red", "politician")
    assert project.rows("MATCH (actor:Actor {type: 'politician'}) RETURN actor.id") == [["2"]]
    assert "telegram:school" not in nodes
    assert "not in the graph so far: 1 account (telegram:beyond)" in project.notes.text
    assert project.rebuilds_the_same()
    file.rename(file.with_name("aside"))
    assert project.everything() == before
    file.with_name("aside").rename(file)
    project.hop()
    assert project.hop().hop is None
    assert not any(name in path for path in telegram.requests for name in ("school", "beyond"))


def test_an_annotation_must_say_which_namesake_it_means(local_study, world):
    files = {"people.csv": FORMS["people.csv"], "annotations.csv": "actor,type\nAnna Berg,politician\n"}
    with pytest.raises(ConfigError, match=r'annotations\.csv:2: several actors are "Anna Berg"'):
        local_study(world("people.csv"), files).check()


def sheet(project):
    with (project.folder / "next.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["key"].removeprefix("telegram:"): row for row in csv.DictReader(file)}


def test_the_include_column_decides_who_is_fetched(study, world, telegram):
    project = study(world({"telegram": ["harbour", "ferry"]}, sampler={"type": "degree", "k": 1}))
    project.hop()
    said = project.cli("hop", "--dry-run", "--output", "next.csv").stdout
    assert "telegram: the next hop would fetch 1 account, with about 1 request" in said
    assert (len(telegram.requests), project.status()["hops"]) == (2, 1)
    rows = sheet(project)
    assert {name: row["include"] for name, row in rows.items()} == {"market": "yes", "garden": "", "school": ""}
    assert rows["market"]["referrers"] == "telegram:ferry (mention) | telegram:harbour (mention)"
    assert rows["school"]["example"].startswith("'=SUM(A1)")

    coded = "Key;Include;Type\r\ntelegram:market;No;shop\r\ntelegram:school;YES;school\r\ntelegram:garden;;\r\n"
    (project.folder / "next.csv").write_text(coded, encoding="utf-8")
    with pytest.raises(ConfigError, match="may hold your coding"):
        project.dry_run(output=project.folder / "next.csv")
    assert "1 account included, 1 excluded, 1 undecided" in project.cli("hop").stderr
    (project.folder / "next.csv").unlink()
    nodes = project.nodes()
    assert [nodes["telegram:school"][name] for name in ("hop", "sampler", "parent", "type")] == [
        2,
        "manual",
        "telegram:harbour",
        "school",
    ]
    assert (nodes["telegram:market"]["rejected"], nodes["telegram:garden"]["state"]) == ("include", "discovered")
    assert project.rebuilds_the_same()
    project.hop()
    assert (project.hop().hop, set(project.fetched())) == (None, {"harbour", "ferry", "school", "garden"})
    (project.folder / "annotations.csv").write_text("telegram,include\nmarket,yes\n", encoding="utf-8")
    project.hop()
    assert "market" in project.fetched()


def test_a_list_in_excel_with_bios_and_one_saved_under_another_name(study, world):
    project = study(world({"telegram": ["harbour"]}))
    project.hop()
    before = project.everything()
    project.dry_run("telegram", output=project.folder / "next.xlsx", profiles=True)
    assert project.everything() == before
    rows = {row[0].value: row for row in openpyxl.load_workbook(project.folder / "next.xlsx").active}
    assert (rows["telegram:school"][3].value, rows["telegram:school"][-1].data_type) == ("All about the school", "s")
    (project.folder / "next.csv").write_text("key,include\ntelegram:school,no\ntelegram:garden,\n", encoding="utf-8")
    with pytest.raises(ConfigError, match=r"next\.csv is newer. Add --include"):
        project.hop()
    assert project.hop(include=project.folder / "next.csv").hop is None
    project.hop()
    assert set(project.fetched()) == {"harbour", "market", "garden"}


def test_a_list_that_is_left_as_it_was_changes_nothing(study, youtube):
    youtube.channel("gull", subscriptions=["tern"])
    youtube.channel("tern", description="About terns")
    project = study(youtube.config(["gull"]))
    project.hop()
    project.dry_run(output=project.folder / "next.csv")
    assert sheet(project)[key_of("tern")]["bio"] == "About terns"
    project.hop()
    assert (project.fetched()[channel_id("tern")], project.nodes()[key_of("tern")]["sampler"]) == (2, "snowball")


@pytest.mark.parametrize(
    ("cells", "values", "note"),
    [
        (["41", "NA", "#DIV/0!"], [41, None, None], ""),
        (["0,5", "2", "1E-2"], [0.5, 2, 0.01], ""),
        (["1.200", "2", "3"], ["1.200", "2", "3"], 's.csv:2: "1.200" is no plain number'),
        (["41", "about 30", "7"], ["41", "about 30", "7"], 's.csv:3: "about 30" is no plain number'),
        (["NA", "EU", "0123"], ["NA", "EU", "0123"], ""),
    ],
)
def test_a_column_is_numbers_only_if_all_its_cells_plainly_are(cells, values, note):
    notes = Notes()
    typed = typed_columns([(line, {"x": cell}) for line, cell in enumerate(cells, 2)], Path("s.csv"), ";", notes.note)
    assert [row.get("x") for row in typed] == values
    assert notes.text.partition(", so")[0] == note


def test_a_pending_account_that_is_struck_off_is_not_fetched(study, world, telegram):
    project = study(world({"telegram": ["harbour"]}, stop={"requests": 2}))
    project.run()
    first, second = (key for key, state in project.states().items() if state == "selected")
    (project.folder / "annotations.csv").write_text(f"key,include\n{first},no\n", encoding="utf-8")
    project.configure(world({"telegram": ["harbour"]}))
    project.hop()
    assert [project.states()[key] for key in (first, second)] == ["discovered", "fetched"]
    assert len(telegram.requests) == 3


@pytest.mark.parametrize(("column", "actors"), [("member_id", 3), ("party_id", 2)])
def test_namesakes_stay_apart_by_any_id_of_theirs_or_are_pointed_out(study, world, column, actors):
    table = f"name,{column},telegram\nAnna,1,harbour\nAnna,2,ferry\nCarl,{actors},pier\n"
    project = study(world("s.csv"), {"s.csv": table})
    project.dry_run()
    assert len(project.nodes("Actor")) == actors
    assert ('"Anna" is taken for the actor of line 2' in project.notes.text) == (actors == 2)


def test_deleted_rows_are_not_fetched_and_a_list_that_is_edited_again_is_read_again(study, world):
    project = study(world({"telegram": ["harbour"]}))
    project.hop()
    project.dry_run(output=(file := project.folder / "next.csv"))
    for rows, fetched in (("", 1), ("telegram:school,no\ntelegram:garden,yes\n", 2), ("telegram:school,yes\n", 3)):
        file.write_text(f"key,include\n{rows}", encoding="utf-8")
        project.hop()
        assert len(project.fetched()) == fetched
    project.dry_run(output=file)
    assert set(sheet(project)) == {"market"}
