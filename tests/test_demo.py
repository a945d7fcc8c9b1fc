"""The demo, from a wheel installed elsewhere, and on into Gephi and Neo4j Browser."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import networkx as nx
import pytest

from layercrawl import Project

ROOT = Path(__file__).parent.parent


def needs(program):
    return shutil.which(program) or pytest.skip(f"{program} is not installed")


def output(*command, **options):
    done = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    uv, folder = needs("uv"), tmp_path_factory.mktemp("installiert ö")
    output(uv, "build", "--out-dir", folder, ROOT)  # the wheel is built from the source archive
    output(uv, "venv", "--python", sys.executable, folder / "env")
    pinned = ["--constraints", Path(".ci", "requirements.txt")]
    output(uv, "pip", "install", "--python", folder / "env", *pinned, next(folder.glob("*.whl")), cwd=ROOT)
    return folder / "env" / ("Scripts" if os.name == "nt" else "bin") / "layercrawl"


@pytest.fixture(scope="module")
def demo(installed, tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("Über uns") / "layercrawl-demo")
    try:
        assert "fiction" in output(installed, "demo", cwd=project.folder.parent)
        yield project
    finally:
        project.db_stop()


def test_the_demo_crawls_three_hops_and_hop_goes_one_further(installed, demo):
    network = nx.read_graphml(demo.folder / "demo.graphml")
    assert len(network) > 200
    assert all("fiction" in key for key in network)
    assert {kind for _, _, kind in network.edges(data="kind")} == {
        "feature",
        "follow",
        "profile_link",
        "forward",
        "forwarded_link",
        "link",
        "mention",
        "reply",
    }
    crossing = {(source.partition(":")[0], target.partition(":")[0]) for source, target in network.edges()}
    assert {("telegram", "youtube"), ("youtube", "telegram")} < crossing
    assert "Hop" not in output(installed, "demo", cwd=demo.folder.parent)
    assert re.search(
        r"Hop 4\n  telegram: \d\d+ fetched", output(installed, "hop", "--layer", "telegram", cwd=demo.folder)
    )


def test_uv_run_works_from_a_clone_with_an_umlaut_in_any_locale(tmp_path):
    uv, clone = needs("uv"), tmp_path / "Müllers Klon"
    shutil.copytree(ROOT, clone, ignore=shutil.ignore_patterns(".*", "build", "*.egg-info", "layercrawl-demo"))
    output(uv, "venv", "--python", sys.executable, tmp_path / "env")
    output(uv, "pip", "install", "--python", tmp_path / "env", "--no-deps", "--editable", clone)
    python = tmp_path / "env" / ("Scripts" if os.name == "nt" else "bin") / "python"
    script = "from layercrawl.graph.statements import statement; print(statement('samplers/snowball'))"
    assert "Snowball" in output(python, "-c", script, cwd=tmp_path, env=os.environ | {"LC_ALL": "C"})


def test_gephi_reads_every_edge_and_kind(demo, tmp_path):
    maven, gephi = needs("mvn"), ROOT / "tests" / "gephi"
    java = Path(needs("javac")).with_name("java")
    output(maven, "-q", "-B", "-f", shutil.copy(gephi / "pom.xml", tmp_path), "dependency:copy-dependencies")
    file = demo.folder / "demo.graphml"
    flags = [
        "-Djava.awt.headless=true",
        f"-Djava.util.prefs.userRoot={tmp_path}",
        "-cp",
        tmp_path / "target/dependency/*",
    ]
    with file.open("rb") as stream:
        lines = [line.split("\t") for line in output(java, *flags, gephi / "ReadGraph.java", stdin=stream).splitlines()]
    network = nx.read_graphml(file)
    assert network.is_multigraph()
    assert [line for line in lines if line[0] == "issue" and line[1] != "INFO"] == []
    assert sorted(line[1:] for line in lines if line[0] == "edge") == sorted(
        [source, data["kind"], target, str(data["weight"])] for source, target, data in network.edges(data=True)
    )
    assert sorted(line[1:] for line in lines if line[0] == "node") == sorted(
        [key, data["label"], str(data.get("followers", "null"))] for key, data in network.nodes(data=True)
    )


def test_browser_logs_in_and_draws_with_no_outside_request(installed, demo, tmp_path):
    from playwright.sync_api import sync_playwright

    chromium = needs("chromium")
    said = dict(line.split(": ", 1) for line in output(installed, "browser", cwd=demo.folder).splitlines())
    hosts = set()

    def keep_at_home(route):
        hosts.add(host := urlsplit(route.request.url).hostname)
        return route.continue_() if host == "127.0.0.1" else route.abort()

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page(viewport={"width": 1300, "height": 900})
        page.context.route("**/*", keep_at_home)
        page.on("websocket", lambda socket: hosts.add(urlsplit(socket.url).hostname))
        page.goto(said["Neo4j Browser"])
        page.get_by_test_id("password").fill(said["Password"])
        page.get_by_test_id("connect").click()
        page.get_by_text("You are connected").wait_for()
        page.get_by_test_id("editor-Run").click()
        page.locator("svg g.node").nth(10).wait_for()
        assert page.locator("svg g.relationship").count() > 10
        page.screenshot(path=tmp_path / "browser.png")
    assert hosts == {"127.0.0.1"}
