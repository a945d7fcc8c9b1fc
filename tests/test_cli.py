import csv
import io
import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import click
import networkx as nx
import pytest
from click.testing import CliRunner
from fake_telegram import post
from programs import needs, output
from studies import edge_list, edges_csv

from layercrawl import Project
from layercrawl.cli.main import cli

HOSTILE = "=1+1 `x` '; \"<b>&amp;]]> [red]\x1b[2J\x01 😀\nline"


def test_from_init_to_gephi(study, telegram):
    telegram.channel("harbour", *map(post, range(1, 210)), post(210, links=["ferry"]))
    project = study(None)
    project.cli("init", "--layer", "telegram", "--seed", "@Harbour", "--seed", "nobody")
    assert "exists already" in project.cli("init", status=2).stderr
    written = (project.folder / "layercrawl.yaml").read_text(encoding="utf-8")
    project.configure(
        written.replace("# requests_per_second: 1", f"requests_per_second: 999\n      base_url: {telegram.url}")
    )
    assert "telegram: 2 seeds" in project.cli("check").stdout
    assert "MERGE (source)-[edge:CURATION" in project.cli("check", "--cypher").stdout
    assert 'Did you mean "telegram"?' in project.cli("hop", "--layer", "telgram", status=2).stderr
    assert telegram.requests == []

    summary = project.cli("hop", "--layer", "telegram").stdout
    assert "1 fetched, 1 missing" in summary
    assert "cut short, max_messages (200) reached: harbour" in summary
    assert "the next hop would fetch 1 account" in project.cli("run").stdout
    assert "cut short" in project.cli("status").stdout
    layer = json.loads(project.cli("status", "--json").stdout)["layers"]["telegram"]
    assert (layer["accounts"]["discovered"], layer["messages"], layer["edges"]) == (1, 200, 1)
    assert layer["hops"][0]["requests"] == len(telegram.requests)

    (project.folder / "sub").mkdir()
    assert "3 accounts (2 of them not fetched) and 1 tie" in project.cli("export", "sub/n.graphml").stdout
    assert nx.read_graphml(project.folder / "sub/n.graphml").nodes["telegram:harbour"]["followers"] == 100
    assert "--table accounts" in project.cli("export", "n.xlsx", status=2).stderr
    assert "No layercrawl.yaml" in project.cli("-C", "sub", "status", status=2).stderr


def test_init_with_a_wrong_seed_leaves_nothing_behind(local_study):
    project = local_study()
    assert "no Telegram username" in project.cli("init", "new", "--seed", "not a name", status=2).stderr
    assert list(project.folder.iterdir()) == []


def test_with_no_candidate_hop_says_so_and_uses_no_hop(study):
    project = study(edge_list(["a"]), edges_csv(["aa"]))
    project.hop()
    assert "no candidates" in project.cli("hop").stdout
    assert project.status()["hops"] == 1


def test_query_only_reads_unless_told(study):
    project = study(edge_list(["a"]), edges_csv(["ab"]))
    project.hop()
    for cypher in ("MATCH (n) DETACH DELETE n", "DROP INDEX layercrawl_frontier", "PROFILE CREATE (:Note)"):
        assert "--write" in project.cli("query", cypher, status=1).stderr
    assert project.cli("query", "UNWIND range(1, 5000) AS n RETURN n").stdout.split() == [
        "n",
        *map(str, range(1, 5001)),
    ]
    assert "Invalid input" in project.cli("query", "METCH (n)", status=1).stderr
    project.cli("query", "--write", "MATCH (a:Account {handle: 'b'}) SET a.note = 1.5")
    cypher = "MATCH (a:Account {handle: 'b'}) RETURN a.key AS key, a.note AS note, datetime('2026-01-02T03:04Z') AS at"
    assert json.loads(project.cli("query", cypher, "--format", "json").stdout) == [
        {"key": "g:b", "note": 1.5, "at": "2026-01-02T03:04:00+00:00"}
    ]


def test_hostile_text_stays_text(study, telegram):
    telegram.channel("harbour", post(1, HOSTILE), description=HOSTILE)
    project = study(telegram.config([{HOSTILE: "harbour"}]))
    project.hop()
    cypher = "MATCH (m:Message) RETURN m.text AS text"
    assert json.loads(project.cli("query", cypher, "--format", "json").stdout) == [{"text": HOSTILE}]
    assert list(csv.reader(io.StringIO(project.cli("query", cypher, "--format", "csv").stdout)))[1] == [f"'{HOSTILE}"]
    table = project.cli("query", cypher).stdout
    assert "[red]" in table and "\x1b" not in table
    spelt_out = HOSTILE.replace("\x1b", "\\u001b").replace("\x01", "\\u0001")
    assert project.network().nodes["telegram:harbour"]["bio"] == spelt_out


def test_odd_ids_survive_the_export(study):
    ids = ["a\x01", "a\x02", "a\\u0001", 'q"<&>', "two\nlines", "ü 😀", "a:b/c"]
    file = io.StringIO()
    csv.writer(file).writerows([("source", "target"), *(("hub", each) for each in ids)])
    project = study(edge_list(["hub"]), {"edges.csv": file.getvalue()})
    project.run()
    assert set(project.fetched()) == {"hub", *ids}
    assert len(project.network()) == len(ids) + 1
    assert {f"g:{each}" for each in ids[3:]} < set(project.network())


def commands(group=cli, path=()):
    yield path, group
    for name, command in getattr(group, "commands", {}).items():
        yield from commands(command, (*path, name))


def test_every_help_has_examples_that_parse():
    for path, command in commands():
        shown = CliRunner().invoke(cli, [*path, "--help"], obj={}).output.partition("\nExamples:\n")[2].splitlines()
        assert shown, path
        for example in shown:
            arguments, parsed = shlex.split(example.partition(" >")[0])[1:], cli
            while isinstance(parsed, click.Group):
                arguments = parsed.make_parser(click.Context(parsed)).parse_args(arguments)[1]
                if not arguments and parsed.invoke_without_command:
                    break
                parsed = parsed.commands[arguments.pop(0)]
            parsed.make_context("example", arguments, obj={})
            assert parsed is command or isinstance(command, click.Group)


def test_every_command_has_a_documented_method():
    names = {"_".join(path) for path, command in commands() if not isinstance(command, click.Group)}
    assert all(
        hasattr(Project, name)
        for name in names - {"completion", "try", "import", "simulate"} | {"try_account", "import_file"}
    )
    assert [name for name in dir(Project) if name[0] != "_" and not getattr(Project, name).__doc__] == []


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("exp", ["export"]),
        ("hop --layer ''", ["g"]),
        ("export x --level m", ["messages"]),
        ("query --saved top", ["top_amplifiers"]),
        ("-C nowhere hop --layer ''", []),
    ],
)
def test_bash_completes(local_study, typed, offered):
    script = f"""eval "$(layercrawl completion bash)"; COMP_WORDS=(layercrawl {typed})
        COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); _layercrawl_completion layercrawl; echo "${{COMPREPLY[@]}}" """
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    assert (
        output(needs("bash"), "-c", script, cwd=local_study(edge_list(["a"])).folder, env=environment).split()
        == offered
    )


def test_a_command_does_not_load_pandas(study):
    project = study(edge_list(["a"]), edges_csv(["ab"]))
    command = [sys.executable, "-X", "importtime", "-m", "layercrawl", "export", "n.graphml"]
    imported = subprocess.run(command, cwd=project.folder, capture_output=True, text=True, check=True).stderr
    assert "neo4j._sync" in imported and "pandas.core" not in imported
