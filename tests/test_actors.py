"""Actors in a project: matching, the researcher's decisions, and copies. The worlds are constructed."""

import csv
import json
import subprocess
from datetime import timedelta

import pytest
from fake_telegram import DAY_ZERO, post
from fake_youtube import key_of
from studies import COMMAND

from layercrawl import ConfigError, LayercrawlError

RULES = {
    "node": {"name": "name", "bio": "bio", "followers": "followers", "urls": "sites"},
    "messages": {
        "each": "posts",
        "id": "id",
        "properties": {"text": "text", "published_at": {"field": "at", "as": "time"}},
    },
    "edges": [
        {"target": {"field": "bio", "as": "url", "type": "profile_link"}},
        {"target": {"field": "follows", "type": "follow"}},
        {"target": {"field": "moved", "type": "moved_to"}},
        {"target": {"field": "checked", "as": "url", "type": "verified_link"}},
    ],
}
WOLTER, MOTH, PAPER, PAPER_X = "twitter:q_wolter", "instagram:nachtfalter", "instagram:hafenblatt", "twitter:hafenblatt"
SITE, SITE_X, OTHER = "instagram:brisanz", "twitter:oderland", "twitter:yvonne_xu"
WORLD = {
    WOLTER: {"name": "Quirin Wolter", "bio": "instagram.com/nachtfalter", "followers": 900},
    MOTH: {"name": "Nachtfalter", "bio": "x.com/q_wolter", "followers": 20},
    PAPER: {"name": "Hafenblatt"},
    PAPER_X: {"name": "Hafenblatt"},
    SITE: {"name": "=Brisanz \x1b[2J", "sites": ["kleine-baeckerei.example"]},
    SITE_X: {"sites": ["https://kleine-baeckerei.example/"]},
    OTHER: {},
}
LONG = "The harbour ferry will run every twenty minutes from Monday, says the city council after a long debate"


@pytest.fixture
def crawled(study):
    def make(world=WORLD, seeds=None, hops=1, **top):
        layers = {
            layer: [key.partition(":")[2] for key in world if key.startswith(layer)]
            for layer in ("twitter", "instagram")
        }
        files = {
            f"{layer}.jsonl": "".join(json.dumps({"id": each, **world[f"{layer}:{each}"]}) + "\n" for each in ids)
            for layer, ids in layers.items()
        }
        config = {
            "seeds": seeds or layers,
            "layers": {
                layer: {
                    "connector": {"type": "file", "path": f"{layer}.jsonl", "key": "id"},
                    "parser": RULES,
                    "sampler": "none",
                }
                for layer in layers
            },
        }
        project = study(config | top, files)
        project.config = config | top
        for _ in range(hops):
            project.hop()
        return project

    return make


def actors(project):
    rows = project.rows("MATCH (a:Actor) RETURN a.name, [(a)-[c:CONTROLS]->(b) | [b.key, c.source]]")
    return {name: dict(accounts) for name, accounts in rows}


def groups(project):
    return sorted(sorted(accounts) for accounts in actors(project).values())


def test_matching_links_actors_with_score_and_evidence_and_again_changes_nothing(crawled):
    project = crawled()
    assert "2 actors with 4 accounts" in project.cli("match").stdout
    assert actors(project) == {
        "Quirin Wolter": {WOLTER: "matched", MOTH: "matched"},
        "Hafenblatt": {PAPER: "matched", PAPER_X: "matched"},
    }
    edges = {key: rest for key, *rest in project.rows("MATCH ()-[c:CONTROLS]->(a) RETURN a.key, c.score, c.evidence")}
    assert all(0.9 <= score < 1 for score, _ in edges.values())
    assert edges[WOLTER][1] == f"with {MOTH}: the profiles link each other"
    before, stored = project.everything(), (project.folder / "archive.sqlite").read_bytes()
    assert project.match().doubts == 1
    assert (project.everything(), (project.folder / "archive.sqlite").read_bytes()) == (before, stored)
    assert project.rebuilds_the_same()
    edges = project.edges(level="actors")
    assert set(zip(edges["source"], edges["layer"], edges["kind"], strict=True)) == {
        (f"actor:{MOTH}", layer, "profile_link") for layer in ("twitter", "instagram")
    }
    assert project.match("balanced").accounts["matched"] == 6


def test_undoing_leaves_no_debris(crawled):
    project = crawled()
    clean = project.everything()
    project.match()
    matched = project.everything()
    project.match_link(OTHER, "https://instagram.com/brisanz")
    project.match_link(WOLTER, actor="=Q")
    project.match_unlink(PAPER)
    assert groups(project) == [[SITE, OTHER], [MOTH, WOLTER]]
    assert actors(project)["=Q"] == {WOLTER: "manual", MOTH: "matched"}
    assert project.rebuilds_the_same()
    project.cli("match", "undo", OTHER, WOLTER, PAPER)
    assert project.everything() == matched and not (project.folder / "actors.csv").exists()
    project.match_undo(matches=True)
    assert project.everything() == clean and project.rebuilds_the_same()


def test_seeds_win(crawled):
    seeds = {
        "twitter": [{"Q": "q_wolter"}, {"Paper": "hafenblatt"}],
        "instagram": [{"Moth": "nachtfalter"}, "hafenblatt"],
    }
    project = crawled(seeds=seeds)
    project.match("balanced")
    assert actors(project) == {
        "Q": {WOLTER: "seed"},
        "Moth": {MOTH: "seed"},
        "Paper": {PAPER_X: "seed", PAPER: "matched"},
    }
    with pytest.raises(ConfigError, match='one actor of "Q" and "Moth"'):
        project.match_link(WOLTER, MOTH)
    with pytest.raises(ConfigError, match="The seeds give"):
        project.match_unlink(WOLTER)
    with pytest.raises(ConfigError, match="no account"):
        project.match_link(WOLTER, "twitter:nobody")
    assert not (project.folder / "actors.csv").exists()
    project.match_link(PAPER, actor="moth")
    assert actors(project)["Moth"] == {MOTH: "seed", PAPER: "manual"}
    seeds["instagram"] = ["nachtfalter", {"Paper": "hafenblatt"}]
    project.configure(project.config)
    project.hop()
    assert actors(project)["Paper"] == {PAPER_X: "seed", PAPER: "seed"} and "Moth" not in actors(project)
    assert 'actors.csv:2: not applied, since that would make one actor of "Paper" and "moth"' in project.notes.text
    assert project.rebuilds_the_same()


def test_an_account_that_seeds_share_is_matched_to_neither(crawled):
    project = crawled(seeds={"twitter": [{"A": "hafenblatt"}, {"B": "hafenblatt"}], "instagram": ["hafenblatt"]})
    project.match()
    assert actors(project) == {"A": {PAPER_X: "seed"}, "B": {PAPER_X: "seed"}}


def test_a_later_decision_replaces_an_earlier_one_and_the_rest_stays_together(crawled):
    project = crawled()
    project.match_link(OTHER, SITE, SITE_X)
    assert groups(project) == [[SITE, SITE_X, OTHER]]
    project.match_unlink(OTHER, SITE)
    assert groups(project) == [[SITE, SITE_X]] and "This replaces your decision" in project.notes.text
    project.match_link(OTHER, SITE)
    assert groups(project) == [[SITE, SITE_X, OTHER]] and "not applied" not in project.notes.text


def test_a_file_written_by_hand_counts_at_once_and_keeps_its_lines(crawled):
    project = crawled()
    own = f'Who is who;;\n\nActor;Account;Note\nBäckerei;{SITE};"two\nlines"\n# unsure\nbäckerei;https://x.com/Oderland;\nX;twitter:later;\n'
    (project.folder / "actors.csv").write_text(own, encoding="utf-8")
    assert groups(project) == [[SITE, SITE_X]]
    assert "not in the graph so far, in 1 row: 8" in project.notes.text
    project.match_unlink(SITE)
    assert groups(project) == [[SITE_X]]
    assert (project.folder / "actors.csv").read_text(encoding="utf-8-sig") == (
        own.replace(f'Bäckerei;{SITE};"two\nlines"\n', "").replace("Note", "Note;apart_from") + f";{SITE};;{SITE_X}\n"
    )
    (project.folder / "actors.csv").write_text("account,actor\nwolter,Q\n", encoding="utf-8")
    with pytest.raises(ConfigError, match=r'actors.csv:2: "wolter" names no account'):
        project.rebuild()


@pytest.mark.parametrize("answer, linked", [("y", True), ("No", False)])
def test_review_shows_both_profiles_and_keeps_the_answer(crawled, answer, linked):
    project = crawled()
    with pytest.raises(LayercrawlError, match="nothing to review"):
        project.match_doubts()
    project.match()
    done = subprocess.run(
        [*COMMAND, "match", "review"], cwd=project.folder, input=f"{answer}\n", capture_output=True, encoding="utf-8"
    )
    assert any(SITE in line and SITE_X in line for line in done.stdout.splitlines()), done.stderr
    assert "both link kleine-baeckerei.example" in done.stdout and "\x1b" not in done.stdout
    assert project.match("balanced").doubts == 0
    assert ([SITE, SITE_X] in groups(project)) == linked


def test_a_review_sheet_goes_out_and_comes_back(crawled):
    project = crawled()
    project.match()
    sheet = project.folder / "review.csv"
    project.cli("match", "review", "--output", "review.csv")
    header, row = csv.reader(sheet.read_text(encoding="utf-8-sig").splitlines())
    assert row[header.index("name_1")].startswith("'=")
    sheet.write_text(f"{';'.join(header)}\nmaybe;{';'.join(row[1:])}\n", encoding="utf-8")
    with pytest.raises(ConfigError, match=r'review.csv:2: "maybe" is no decision'):
        project.match_review(sheet)
    sheet.write_text(sheet.read_text(encoding="utf-8").replace("maybe", "Ja"), encoding="utf-8")
    with pytest.raises(ConfigError, match="may hold your answers"):
        project.match_doubts(sheet)
    for _ in range(2):
        project.match_review(sheet)
    assert [SITE, SITE_X] in groups(project)
    assert (project.folder / "actors.csv").read_text(encoding="utf-8").count(SITE) == 1


def test_moves_and_verified_links_are_proof(crawled):
    project = crawled({WOLTER: {"moved": "oderland"}, SITE_X: {}, OTHER: {}, SITE: {"checked": "x.com/yvonne_xu"}})
    project.match()
    assert groups(project) == [[SITE, OTHER], [SITE_X, WOLTER]]


def test_neighbours_tell_namesakes_apart(crawled):
    friends = ["hafenblatt", "oderlandkurier", "brisanzradio", "stadtwerkeulm", "hjelmquist", "nachtfalter"]
    world = {f"{layer}:{name}": {} for layer in ("twitter", "instagram") for name in friends}
    world |= {
        key: {"name": "Tomas Kranich"} for key in ("twitter:t_kranich", "twitter:kranich_t", "instagram:tomaskranich")
    }
    project = crawled(world)
    project.match()
    assert "Tomas Kranich" not in actors(project)
    for key in ("twitter:kranich_t", "instagram:tomaskranich"):
        world[key] |= {"follows": friends}
    project = crawled(world)
    project.match()
    assert set(actors(project)["Tomas Kranich"]) == {"twitter:kranich_t", "instagram:tomaskranich"}
    assert (
        "share 6 neighbours" in project.rows("MATCH ({name: 'Tomas Kranich'})-[c:CONTROLS]->() RETURN c.evidence")[0][0]
    )


def test_the_same_posts_count_only_if_close_in_time(crawled):
    def posts(minutes):
        times = (DAY_ZERO + timedelta(days=day, minutes=minutes) for day in range(8))
        return {
            "posts": [{"id": f"{minutes}{at:%d}", "at": at.isoformat(), "text": f"{LONG} {at:%A %d}"} for at in times]
        }

    project = crawled({WOLTER: posts(0), MOTH: posts(5), OTHER: posts(300)})
    project.match()
    assert actors(project) == {}
    (doubt,) = project.match_doubts()
    assert {doubt.one["key"], doubt.other["key"]} == {WOLTER, MOTH} and "8 times" in doubt.evidence


@pytest.mark.parametrize("follow", [True, False])
def test_actors_stay_current_and_lead_to_other_layers(crawled, follow):
    world = {
        PAPER_X: {"bio": "instagram.com/hafenblatt instagram.com/brisanz"},
        PAPER: {"name": "Hafenblatt"},
        SITE: {},
    }
    project = crawled(world, {"twitter": ["hafenblatt"]}, match={"after_each_hop": True, "follow_actors": follow})
    assert groups(project) == [[PAPER, PAPER_X]]
    project.hop("instagram")
    assert project.states() == {PAPER_X: "fetched", SITE: "discovered", PAPER: "fetched" if follow else "discovered"}
    assert [project.nodes()[PAPER].get(name) for name in ("sampler", "parent")] == (
        ["actors", PAPER_X] if follow else [None] * 2
    )
    assert project.rebuilds_the_same()


def test_links_and_decisions_follow_an_account_to_its_true_key(study, telegram, youtube):
    telegram.channel("hafenblatt", post(1, links=["https://youtube.com/@hafenblatt", "https://youtube.com/@studio"]))
    for name in ("hafenblatt", "studio"):
        youtube.channel(name, "Nothing")
    project = study(youtube.beside(telegram.config(["hafenblatt"])))
    project.hop("telegram")
    project.match()
    project.match_link("youtube:@studio", actor="Studio")
    project.hop("youtube")
    assert groups(project) == [["telegram:hafenblatt", key_of("hafenblatt")], [key_of("studio")]]
    assert project.rebuilds_the_same()
    project.match_undo(key_of("studio"))
    assert len(actors(project)) == 1


def test_copies_lead_from_later_to_earliest(study, telegram):
    telegram.channel("harbour", post(1, LONG), post(2, "Good morning to all"), post(9, LONG))
    telegram.channel(
        "ferry", post(3, f"🔥 {LONG.replace('twenty', '20').upper()}! @ferry"), post(4, "Good morning to all")
    )
    telegram.channel(
        "pier", post(5, LONG, forward="harbour/1"), post(6, LONG, links=["harbour/1"]), post(7, LONG + ".")
    )
    telegram.channel(
        "dock", post(8, "The harbour ferry will not run at all this winter, says its owner after a short debate")
    )
    project = study(telegram.config(["harbour", "ferry", "pier", "dock"]))
    project.hop()
    clean = project.everything()
    assert "2 messages linked" in project.cli("match", "copies").stdout
    assert project.rows(
        "MATCH (a)-[e:CURATION {kind: 'copy'}]->(b) RETURN a.key, b.key, e.inferred ORDER BY a.key"
    ) == [[f"telegram:{key}", "telegram:harbour/1", True] for key in ("ferry/3", "pier/7")]
    assert project.ties()["telegram:ferry", "copy", "telegram:harbour"] == 1
    linked = project.everything()
    assert project.match_copies() == 2 and project.everything() == linked and project.rebuilds_the_same()
    project.match_undo(copies=True)
    assert project.everything() == clean and project.rebuilds_the_same()
