"""Tables that are files, databases, programs and plug-ins."""

import gzip
import io
import json
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from glob import glob
from pathlib import Path

import pg8000.native
import psutil
import pyarrow
import pyarrow.parquet
import pytest
from studies import one_layer, workbook

from layercrawl import ConfigError
from layercrawl.server.local import free_ports

HOSTILE = "x'; DROP TABLE follows; -- $(touch pwned) `touch pwned` %s"
ROWS = [("1", "b", 2), ("1", HOSTILE, 1), ("1", "b", 3), ("b", "1", 1), (HOSTILE, "NA", 4)]
COLUMNS = ("user", "friend", "times")
RECORDS = [dict(zip(COLUMNS, row, strict=True)) for row in ROWS]
RULES = {"edges": {"each": "follows", "target": "friend", "weight": "times", "type": "follow"}}
TIES = {("g:1", "follow", "g:b"): 5, ("g:1", "follow", f"g:{HOSTILE}"): 1, ("g:b", "follow", "g:1"): 1}
TIES |= {(f"g:{HOSTILE}", "follow", "g:NA"): 4}


def crawled(study, table, files=None, **more):
    project = study(one_layer({"follows": table}, RULES, ["1"], hops=5, **more), files)
    project.run()
    return project


def delimited(separator, header=COLUMNS):
    return "".join(separator.join(f'"{cell}"' for cell in row) + "\n" for row in (header, *ROWS))


def parquet():
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(RECORDS), file := io.BytesIO())
    return file.getvalue()


FILES = {
    "f.csv": delimited(","),
    "saved.CSV": "\ufeffWho follows whom;;\n;;\n"
    + delimited(";", ("User", " FRIEND", "Times")).replace("\n", "\r\n;;\r\n"),
    "f.tsv.gz": gzip.compress(delimited("\t").encode()),
    "f.json": json.dumps(RECORDS),
    "f.jsonl": "\ufeff" + "\r\n\r\n".join(map(json.dumps, RECORDS)).replace('"user": "1"', '"user": 1'),
    "f.parquet": parquet(),
    "f.xlsx": workbook([["user"], [], COLUMNS, *([1 if cell == "1" else cell for cell in row] for row in ROWS)]),
}


@pytest.mark.parametrize("name", FILES)
def test_every_kind_of_file_gives_the_same_graph(study, name):
    project = crawled(study, {"type": "file", "path": name, "key": "user"}, {name: FILES[name]})
    assert project.ties() == TIES
    assert project.nodes()["g:NA"]["reason"] == "no table has a row for it"
    (project.folder / name).unlink()
    assert project.rebuilds_the_same()


def test_the_papers_rules_read_files_too(study):
    files = {
        "infos.csv": 'user,display_name,bio\na,Alpha,"One\n# two"\n# a comment\n# b,Beta,\n,Nobody,\n',
        "saved.json": json.dumps({"a": {"data": [{"name": "# b"}, {"name": "c"}]}}),
    }
    connector = {
        "common": {"type": "file"},
        "infos": {"path": "infos.csv", "key": "user"},
        "connections": {"path": "saved.json"},
    }
    parser = {
        "edges": {"source": "$node_name", "target": {"type": "follow", "field": "connections.data.[].name"}},
        "node": {"display_name": "infos.display_name", "bio": "infos.bio"},
    }
    project = study(one_layer(connector, parser, ["a"], hops=2), files)
    project.run()
    assert {key: (node.get("name"), node.get("bio")) for key, node in project.nodes().items()} == {
        "g:a": ("Alpha", "One\n# two"),
        "g:# b": ("Beta", None),
        "g:c": (None, None),
    }
    assert "1 row with no user cannot be reached by any account. The first is number 6" in project.notes.text


def test_a_rule_that_would_mix_rows_up_is_refused(study):
    parser = {"edges": {"source": "follows.user", "target": "follows.friend", "type": "follow"}}
    connector = {"follows": {"type": "file", "path": "f.csv", "key": ["user", "friend"]}}
    with pytest.raises(ConfigError, match="Name the list of rows in `each`"):
        study(one_layer(connector, parser, ["1"]), {"f.csv": FILES["f.csv"]}).hop()


@pytest.mark.parametrize(
    ("name", "content", "complaint"),
    [
        ("f.csv", "usr,friend\na,b\n", "no header has the column user"),
        ("f.csv", "user,friend,Friend\na,b,c\n", 'f.csv:1: two columns are called "friend"'),
        ("f.csv", "user,friend\n1.23457E+18,b\n", "f.csv:2: a spreadsheet has rounded the id"),
        ("f.xlsx", workbook([["user"], [1.23456789012345e18]]), "f.xlsx:2: a spreadsheet has rounded the id"),
        ("f.xlsx", workbook([["user"], ["a"]], [["notes"]]), "as in 'f.xlsx#Sheet 1'"),
        ("f.xlsx", "user\na\n", "cannot be read as an Excel file"),
        ("f.jsonl", '{"user": "a"}\n{"user": \n', "f.jsonl:2: this line is not JSON"),
        ("f.jsonl", '{"User": "a"}\n', 'no row has a value for the key "user". Did you mean "User"'),
        ("f.json", '{"user": "a"}\n{"user": "b"}\n', "end its name in .jsonl"),
        ("f.parquet", "user\na\n", "cannot be read as Parquet"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_doubtful_file_is_refused_with_its_cause(local_study, name, content, complaint):
    project = local_study(one_layer({"type": "file", "path": name, "key": "user"}, RULES, ["a"]), {name: content})
    with pytest.raises(ConfigError, match=complaint):
        project.check()


QUERY = "SELECT friend, times FROM follows WHERE who = '$node_name' AND friend NOT LIKE '%:none'"
WRITING = "UPDATE follows SET times = 0 WHERE who = $node_name RETURNING friend"


def test_sqlite(study, local_study, tmp_path):
    with closing(sqlite3.connect(tmp_path / "f.db")) as db, db:
        db.execute("CREATE TABLE follows (who TEXT, friend TEXT, times INTEGER)")
        db.executemany("INSERT INTO follows VALUES (?, ?, ?)", ROWS)
    table = {"type": "sql", "database": str(tmp_path / "f.db"), "query": QUERY}
    assert crawled(study, table).ties() == TIES
    mistakes = {WRITING: "readonly", "SELECT x FROM follows WHERE who = $node_name": "no such column: x"}
    for query, complaint in (mistakes | {"SELECT '%$node_name%'": "cannot stand inside a text"}).items():
        with pytest.raises(ConfigError, match=complaint):
            local_study(one_layer(table | {"query": query}, RULES, ["a"])).check()


class PostgreSQL:
    PASSWORD = "pa55 w@rd"

    def __init__(self, folder):
        found = [*glob("/usr/lib/postgresql/*/bin/initdb"), shutil.which("initdb")]  # noqa: PTH207
        self._programs = Path(found[0] or pytest.skip("PostgreSQL's server is not installed")).parent
        self._folder, self.port = folder, free_ports()[0]
        self._as = {"user": "nobody"} if hasattr(os, "geteuid") and os.geteuid() == 0 else {}  # it refuses root
        folder.chmod(0o777)
        (folder / "password").write_text(self.PASSWORD, encoding="utf-8")
        self._run(
            "initdb", "-U", "me", "-A", "scram-sha-256", "-E", "UTF8", "--no-sync", "--pwfile", folder / "password"
        )

    def _run(self, program, *arguments):
        command = [self._programs / program, "-D", self._folder / "data", *arguments]
        subprocess.run(command, check=True, cwd=self._folder, stdout=subprocess.DEVNULL, **self._as)

    def start(self):
        self._run("pg_ctl", "-w", "-o", f"-p {self.port} -h 127.0.0.1 -k ''", "start")

    def stop(self):
        self._run("pg_ctl", "-w", "-m", "fast", "stop")


@pytest.fixture
def postgresql():
    with tempfile.TemporaryDirectory() as folder:
        server = PostgreSQL(Path(folder))
        server.start()
        yield server
        server.stop()


def test_postgresql(study, local_study, postgresql):
    with pg8000.native.Connection("me", "127.0.0.1", "postgres", postgresql.port, postgresql.PASSWORD) as db:
        db.run(
            "CREATE TABLE follows (who text, friend text, times numeric, at timestamptz DEFAULT '2026-01-01 01:00+01')"
        )
        for who, friend, times in ROWS:
            db.run("INSERT INTO follows VALUES (:who, :friend, :times)", who=who, friend=friend, times=times)
    address = f"postgresql://me:pa55%20w%40rd@127.0.0.1:{postgresql.port}/postgres"
    table = {"type": "sql", "database": address, "query": QUERY.replace("times", "times, at")}
    parser = RULES | {"node": {"since": {"field": "follows.at", "as": "time"}}}
    project = study(one_layer({"follows": table}, parser, ["1"], hops=5))
    project.hop()
    postgresql.stop()
    assert "does not answer" in project.hop().paused["g"]
    postgresql.start()
    project.run()
    assert project.ties() == TIES
    assert project.nodes()["g:1"]["since"].isoformat() == "2026-01-01T00:00:00+00:00"
    assert b"pa55" not in project.stored_bytes()
    for change, complaint in (
        ({"query": WRITING}, "read-only"),
        ({"password": "wrong"}, "password authentication failed"),
    ):
        with pytest.raises(ConfigError, match=complaint):
            local_study(one_layer(table | change, RULES, ["a"])).check()


SCRIPT = f"""
import json, os, sys, time
name = sys.argv[1]
if name == "slow":
    time.sleep(60)
if name == "chatty":
    print("Logging in ...")
if name == "crashes":
    sys.exit("Refused: " + os.environ["API_TOKEN"])
for row in {RECORDS!r}:
    if row["user"] == name:
        print(json.dumps(row))
sys.exit({{"gone": 4, "locked": 5, "busy": 6}}.get(name, 0))
"""
COMMAND = {"type": "command", "command": [sys.executable, "fetch.py", "$node_name"], "concurrency": 2}


def test_a_command_gets_the_name_as_one_argument_and_no_shell(study):
    project = crawled(study, COMMAND, {"fetch.py": SCRIPT})
    assert project.ties() == TIES
    assert project.states()["g:NA"] == "fetched"
    assert not (project.folder / "pwned").exists()
    (project.folder / "fetch.py").unlink()
    assert project.rebuilds_the_same()


def test_a_commands_failures_are_outcomes(study):
    table = COMMAND | {"missing": 4, "private": 5, "throttled": 6, "timeout": "2s", "env": {"API_TOKEN": "t0ps3cret"}}
    seeds = ["gone", "locked", "chatty", "crashes", "--help"]
    project = study(one_layer({"follows": table}, RULES, ["1"], hops=9, sampler="none"), {"fetch.py": SCRIPT})
    for added in ([], seeds, ["slow"], ["busy"]):
        project.configure(
            one_layer(
                {"follows": table | {"timeout": "2s" if "slow" in added else "30s"}},
                RULES,
                ["1", *added],
                hops=9,
                sampler="none",
            )
        )
        report = project.hop()
    reasons = {
        node["handle"]: (node["state"], node["reason"].removeprefix("follows: "))
        for node in project.nodes().values()
        if "reason" in node
    }
    assert reasons == {
        "gone": ("missing", "exit status 4"),
        "locked": ("private", "exit status 5"),
        "chatty": ("failed", "line 1 of the output is not JSON in UTF-8"),
        "crashes": ("failed", "exit status 1: Refused: ~secret0~"),
        "slow": ("failed", "the program ran for over 2 s"),
        "--help": ("failed", 'the program would take this name for an option; put "--" before it'),
    }
    assert "throttled" in report.paused["g"]
    assert b"t0ps3cret" not in project.stored_bytes()


@pytest.mark.parametrize(
    ("command", "complaint"),
    [
        ("python fetch.py $node_name", "No shell reads it"),
        (["sh", "-ec", "echo $node_name"], "would read an account's name as code"),
        (["env", "python3", "-c", "print('$node_name')"], "would read an account's name as code"),
        (["fetch.bat", "$node_name"], "would read an account's name as code"),
        (["$node_name"], "among the program's arguments"),
        (["no-such-program", "$node_name"], 'there is no program "no-such-program"'),
    ],
)
def test_a_command_that_would_run_a_name_is_refused(local_study, command, complaint):
    with pytest.raises(ConfigError, match=complaint):
        local_study(one_layer({"type": "command", "command": command}, RULES, ["a"])).check()


def test_the_manuals_plug_in_registers_as_the_built_in_ones_do(study, tmp_path, monkeypatch):
    (about := tmp_path / "counting-1.dist-info").mkdir()
    (about / "METADATA").write_text("Name: counting\nVersion: 1\n", encoding="utf-8")
    (about / "entry_points.txt").write_text("[layercrawl.connectors]\ncounting = counting:Counting\n", encoding="utf-8")
    manual = (Path(__file__).parent.parent / "docs" / "extending.md").read_text(encoding="utf-8")
    (tmp_path / "counting.py").write_text(manual.partition("```python")[2].partition("```")[0], encoding="utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    project = crawled(study, {"type": "counting", "step": 2})
    assert project.fetched() == {"1": 1, "3": 2, "5": 3, "7": 4, "9": 5}
    assert "matched nothing" not in project.notes.text


@pytest.mark.skipif(os.name == "nt", reason="Windows has no SIGINT to send")
def test_ctrl_c_ends_a_running_command_and_blames_no_account(study):
    script = "import os, time; open('pid', 'w').write(str(os.getpid())); time.sleep(60)"
    project = study(one_layer({"follows": COMMAND}, RULES, ["a"]), {"fetch.py": script})
    crawl, pid = project.start("hop"), project.folder / "pid"
    while not (pid.exists() and pid.read_bytes()):
        assert crawl.poll() is None
        time.sleep(0.05)
    crawl.send_signal(signal.SIGINT)
    assert b"Traceback" not in crawl.communicate(timeout=30)[1]
    assert (crawl.returncode, project.states()) == (130, {"g:a": "selected"})
    assert not psutil.pid_exists(int(pid.read_bytes()))
