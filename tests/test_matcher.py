"""The matcher on plain tables. Every world here is constructed, but for the test that takes the corpus."""

import csv
import io
import random
import sys
from itertools import combinations
from pathlib import Path

import pandas as pd
import pytest

import layercrawl
from layercrawl import ConfigError
from layercrawl.matching.table import match_file

sys.path.insert(0, str(Path(__file__).parent.parent / "scripts"))
from actor_tables import load, measure, thinned

COLUMNS = ["platform", "handle", "display_name", "bio", "url", "followers"]


def crowd(size):
    """Strangers, a third of whom have the same handle twice."""
    chance = random.Random(size)
    for _ in range(size):
        first, last = (
            "".join(chance.choice("bdfgklmnprstvz") + chance.choice("aeiou") for _ in range(3)) for _ in "12"
        )
        for platform in chance.sample(["telegram", "twitter", "instagram"], chance.choice([1, 1, 2])):
            yield platform, f"{first}_{last}"


@pytest.fixture(params=[0, 300], ids=["alone", "in a crowd"])
def actors(request):
    def find(*rows, mode="cautious"):
        """The sets of these rows' numbers that are linked."""
        whole = [[*row, *[""] * (len(COLUMNS) - len(row))] for row in (*rows, *crowd(request.param))]
        found = layercrawl.match_accounts(pd.DataFrame(whole, columns=COLUMNS), mode)
        find.evidence = " ".join(found["evidence"][: len(rows)])
        sizes = found["actor_id"].value_counts()
        groups = found[: len(rows)].groupby("actor_id").indices
        assert all(sizes[actor] == len(own) for actor, own in groups.items())
        return sorted(own.tolist() for own in groups.values() if len(own) > 1)

    return find


@pytest.mark.parametrize(
    "one, other",
    [
        (["hafenzeitung_kiel"], ["HafenzeitungKiel"]),
        (["juergen.koestler"], ["JürgenKöstler"]),
        (["wilma_brandstetter"], ["BrandstetterWilma"]),
        (["c8812734", "Григорий Вершинин"], ["grigoriy_vershinin"]),
        (["c8812734", "Юлия Щербакова"], ["Julija.Schtscherbakowa"]),
    ],
)
def test_spellings_of_one_name_meet(actors, one, other):
    assert actors(["telegram", *one], ["twitter", *other], ["twitter", "stadtwerke_ulm"]) == [[0, 1]]


def test_mutual_links_join_unlike_names(actors):
    rows = [
        ["telegram", "nachtfalter", "", "Also at https://x.com/Q_Wolter"],
        ["x", "q_wolter", "", "", "t.me/nachtfalter"],
    ]
    assert actors(*rows) == [[0, 1]]
    assert "the profiles link each other" in actors.evidence


def test_a_one_way_link_alone_joins_nothing(actors):
    assert not actors(["telegram", "nachtfalter", "", "x.com/q_wolter"], ["x", "q_wolter"], mode="balanced")


def test_an_impostor_with_the_better_name_loses_to_the_linked_account(actors):
    real = ["x", "WilmaBrandstetter", "Wilma Brandstetter", "", "https://t.me/wb_kanal"]
    own = ["telegram", "wb_kanal", "Wilma B.", "x.com/WilmaBrandstetter"]
    impostor = ["telegram", "wilmabrandstetter", "Wilma Brandstetter", "x.com/WilmaBrandstetter"]
    assert actors(real, own, impostor) == [[0, 1]]
    assert actors(real, impostor) == []


@pytest.mark.parametrize(
    "other",
    [
        ["wilmabrandstetter", "Wilma Brandstetter", "Parody account. x.com/WilmaBrandstetter"],
        ["wilmabrandstetter_fans", "", "x.com/WilmaBrandstetter", "wilma-brandstetter.example"],
        ["wilmabrandstetter", "", "Неофициальный канал"],
        ["wilma_brandstetter_", "", "x.com/WilmaBrandstetter", "", "12"],
    ],
)
def test_fans_and_tiny_lookalikes_stay_apart(actors, other):
    real = ["x", "WilmaBrandstetter", "Wilma Brandstetter", "", "wilma-brandstetter.example", "90000"]
    assert actors(real, ["telegram", *other]) == []


def test_namesakes_are_not_guessed_at_unless_a_site_tells_them_apart(actors):
    rows = [["x", "t_kranich", "Tomas Kranich"], ["x", "kranich_t", "Tomas Kranich"]]
    assert actors(*rows, ["telegram", "c1938475", "Tomas Kranich"]) == []
    sites = [["", "https://www.kranich-bau.example/"], ["", "kranich.example"]]
    third = ["telegram", "c1938475", "Tomas Kranich", "", "http://kranich-bau.example?utm_source=tg"]
    assert actors(rows[0] + sites[0], rows[1] + sites[1], third) == [[0, 2]]
    assert "both link kranich-bau.example" in actors.evidence


def test_one_handle_under_two_peoples_names_is_no_match(actors):
    assert actors(["x", "brandner", "Wilma Brandner"], ["telegram", "brandner", "Konstantin Brandner"]) == []


@pytest.mark.parametrize(
    "urls",
    [
        ["linktr.ee/nachtfalter", "linktr.ee/wolter"],
        ["https://linktr.ee", "https://linktr.ee/"],
        ["https://bit.ly/abc", "https://bit.ly/xyz"],
        ["party.example"] * 6,
    ],
)
def test_hubs_and_common_sites_join_nothing(actors, urls):
    names = ["nachtfalter", "q_wolter", "brisanz", "hjelmquist", "oderland", "yvonne_xu"]
    rows = [[("x", "telegram")[at % 2], names[at], "", "", url] for at, url in enumerate(urls)]
    assert actors(*rows, mode="balanced") == []


def test_a_journalist_is_not_her_paper(actors):
    assert not actors(
        ["x", "q_wolter", "", "", "hafenblatt.example"], ["telegram", "hafenblatt", "", "", "hafenblatt.example"]
    )


def test_a_second_account_on_one_platform_needs_proof(actors):
    main, spare = ["telegram", "hafenblatt_kiel"], ["telegram", "hafenblatt_kiel_backup"]
    assert actors(main, spare) == []
    assert actors([*main, "", "t.me/hafenblatt_kiel_backup"], [*spare, "", "t.me/hafenblatt_kiel"]) == [[0, 1]]


def test_channels_that_recommend_each_other_stay_apart(actors):
    names = ["nachtfalter", "q_wolter", "brisanz", "oderland"]
    for some in (names, names[:2]):
        assert not actors(*(["telegram", name, "", " ".join(f"t.me/{each}" for each in some)] for name in some))


def test_the_rows_order_changes_nothing():
    frame = pd.DataFrame(crowd(200), columns=COLUMNS[:2])
    found = layercrawl.match_accounts(frame)
    assert layercrawl.match_accounts(frame.sample(frac=1, random_state=1)).sort_index().equals(found)
    assert found["actor_id"].nunique() == frame["handle"].nunique()


@pytest.mark.parametrize("handles", [[], ["a"], ["1", "2"], ["🙂", "_"], ["東京", "x" * 100_000], ["a\x00\n'", "ßẞ"]])
def test_tiny_and_odd_tables_get_an_answer(handles):
    frame = pd.DataFrame(zip("ab", handles, handles, strict=False), columns=COLUMNS[:3])
    found = layercrawl.match_accounts(frame)
    assert found["actor_id"].nunique() == len(handles) and found["score"].isna().all()


def test_the_command_writes_every_row_as_it_was_written(local_study):
    rows = [
        "Our accounts;;",
        "Platform;Handle;Display name",
        "X;@HafenzeitungKiel;",
        "telegram;https://t.me/Hafenzeitung_Kiel;NA",
        "Ｔwitter.;hafenzeitungkiel;",
        "x;=cmd|calc!A1;",
    ]
    project = local_study(None, {"in.csv": "\ufeff" + "\r\n".join(rows)})
    done = project.cli("match", "--accounts", "in.csv", "--output", "out.csv")
    assert "4 accounts, 3 of them linked into 1 actor" in done.stdout
    header, *found = csv.reader(io.StringIO((project.folder / "out.csv").read_text(encoding="utf-8")))
    assert header == ["platform", "handle", "actor_id", "score", "evidence"]
    assert [row[1] for row in found] == [*(row.split(";")[1] for row in rows[2:5]), "'=cmd|calc!A1"]
    assert [a[2] == b[2] for a, b in combinations(found, 2)] == [True, True, False, True, False, False]
    assert sorted(path.name for path in project.folder.iterdir()) == ["in.csv", "out.csv"]


@pytest.mark.parametrize(
    "text, output, complaint",
    [
        ("name,site\na,b", "out.csv", 'no header has the columns "platform" and "handle"'),
        ("platform,handle\nx,a\n,b", "out.csv", "in.csv:3: the platform is empty"),
        ("platform,handle\nx,1.2E+17", "out.csv", "in.csv:2: a spreadsheet has rounded"),
        ("platform,handle\nx,a", "in.csv", "this is the table of accounts"),
    ],
)
def test_a_wrong_table_is_named(tmp_path, text, output, complaint):
    (tmp_path / "in.csv").write_text(text, encoding="utf-8")
    with pytest.raises(ConfigError, match=complaint):
        match_file(tmp_path / "in.csv", tmp_path / output, "cautious")


def test_on_a_real_table_that_the_weights_have_not_seen(corpus):
    def measured(rows, mode):
        return measure(rows, layercrawl.match_accounts(pd.DataFrame(rows)[COLUMNS[:5]], mode)["actor_id"].tolist())

    rows = load(corpus / "matching/fr_parliament")
    assert measured(rows, "balanced")[2] > 0.965
    for form in (rows, thinned(rows, 0.3, random.Random(1))):
        precision, recall, _ = measured(form, "cautious")
        assert precision > 0.98 and recall > 0.8
