import functools
import os
import shutil
import socket
import threading
import time
from dataclasses import replace
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import psutil
import pytest
from studies import edge_list, edges_csv
from test_recovery import wait_for

from layercrawl import Project
from layercrawl.errors import QueryError, ServerError
from layercrawl.reporting import Reporter
from layercrawl.server import classes, install, keeper, local


def test_commands_share_one_private_server_through_a_copy_a_move_and_deletion(local_study, tmp_path):
    project = local_study(edge_list(["a"]), edges_csv(["ab"]))
    for process in [project.start(command) for command in ("hop", "status", "status")]:
        assert process.communicate() and process.returncode == 0
    state = project.db_status()
    assert project.fetched() == {"a": 1}
    assert project.db_status() == state
    servers = [
        each for each in psutil.process_iter(["cmdline"]) if f"--home-dir={state.home}" in (each.info["cmdline"] or [])
    ]
    assert len(servers) == 1
    listening = {
        (each.laddr.ip.removeprefix("::ffff:"), each.laddr.port)
        for each in servers[0].net_connections("inet")
        if not each.raddr
    }
    assert listening == {("127.0.0.1", state.bolt_port), ("127.0.0.1", state.http_port)}
    password = project.folder / ".layercrawl/neo4j/password"
    assert os.name == "nt" or password.stat().st_mode & 0o077 == 0
    assert password.read_text(encoding="utf-8") not in " ".join(servers[0].cmdline())
    reporting = (
        "SHOW SETTINGS YIELD name, value WHERE name =~ '.*(usage_report.enabled|telemetry.*)' RETURN DISTINCT value"
    )
    assert project.rows(reporting) == [["false"]]
    with pytest.raises(QueryError):
        project.rows(f"LOAD CSV FROM '{(project.folder / 'edges.csv').as_uri()}' AS row RETURN row")

    copy = Project(shutil.copytree(project.folder, tmp_path / "copy"))
    assert copy.db_start().pid != state.pid
    assert project.db_status() == state
    copy.db_stop()
    assert copy.db_status() is None

    if os.name == "nt":  # Windows moves no folder that is in use
        project.db_stop()
    moved = Project(project.folder.rename(tmp_path / "verschoben ü"))
    assert moved.hop().hop == 2
    assert state.process() is None
    state = moved.db_status()
    shutil.rmtree(moved.folder)
    wait_for(lambda: state.process() is None)
    assert not moved.folder.exists()


def test_a_taken_port_a_stale_pid_and_idleness(local_study, monkeypatch):
    project = local_study("neo4j: {idle_timeout: 2s}")
    free_ports = local.free_ports
    with socket.create_server(("127.0.0.1", 0)) as squatter:
        offers = iter([(squatter.getsockname()[1], free_ports()[1])])
        monkeypatch.setattr(local, "free_ports", lambda: next(offers, None) or free_ports())
        with project._open() as space:
            space.graph_to_read()
            state = project.db_status()
            assert state.bolt_port != squatter.getsockname()[1]
            time.sleep(5)
            assert state.process(), "an open connection is use"
    wait_for(lambda: state.process() is None)

    replace(state, pid=os.getpid()).save()
    assert project.db_status() is None
    assert project.rows("RETURN 1") == [[1]]


@pytest.mark.skipif(psutil.MACOS, reason="macOS does not tell which files a process has mapped")
def test_once_a_server_has_been_used_later_ones_start_from_an_archive_of_its_classes(local_study):
    project, archive = local_study("name: quick"), classes.archive_in(install.install(Reporter()))
    with project._open() as space:
        space.graph_to_read()
        time.sleep(2 * keeper.LOOK_EVERY)
    wait_for(archive.exists)
    project.db_stop()
    assert str(archive) in [each.path for each in project.db_start().process().memory_maps()]


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """A Maven repository on loopback with three of the real jars, and an empty cache."""
    real, jars = install.install(Reporter()), sorted(install.pinned_jars(), key=lambda jar: jar.size)[:3]
    served = {}
    for jar in jars:
        folder = tmp_path.joinpath("mirror", *jar.group.split("."), jar.artifact, jar.version)
        folder.mkdir(parents=True, exist_ok=True)
        served[jar] = shutil.copy(real / jar.name, folder / jar.name.removeprefix(f"{jar.group}-"))
    server = ThreadingHTTPServer(
        ("127.0.0.1", 0), functools.partial(SimpleHTTPRequestHandler, directory=tmp_path / "mirror")
    )
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setattr(install, "pinned_jars", lambda: jars)
    monkeypatch.setenv("LAYERCRAWL_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("LAYERCRAWL_MAVEN_MIRROR", f"http://127.0.0.1:{server.server_port}")
    yield server, served
    server.shutdown()
    server.server_close()


def test_a_half_finished_download_is_mended_and_a_wrong_one_refused(mirror):
    _, served = mirror
    folder = install.install(Reporter())
    cut, lost, _ = served
    (folder / cut.name).write_bytes(b"PK")
    (folder / lost.name).unlink()
    (folder / "partial" / "leftover").mkdir(parents=True)
    install.install(Reporter())
    assert all(jar.is_at(folder / jar.name) for jar in served)

    (folder / lost.name).unlink()
    served[lost].write_bytes(b"something else")
    with pytest.raises(ServerError, match="checksum is wrong"):
        install.install(Reporter())
    assert not (folder / lost.name).exists()


def test_offline_with_no_cache_the_message_says_what_to_do(mirror, local_study):
    server, _ = mirror
    server.shutdown()
    server.server_close()
    message = local_study("name: offline").cli("status", status=1).stderr
    assert "needs the internet" in message and "LAYERCRAWL_MAVEN_MIRROR" in message


def test_ones_own_server_with_a_wrong_password(study, monkeypatch):
    project = study(edge_list(["a"]), edges_csv(["ab"]))
    monkeypatch.setenv("TEST_NEO4J_PASSWORD", "not-the-password")
    message = project.cli("check", status=1).stderr
    assert "refused the login" in message and "not-the-password" not in message
