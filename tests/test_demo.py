"""The demo, from a wheel installed elsewhere, and on into Gephi and Neo4j Browser."""

import os
import re
import shutil
import sys
from pathlib import Path
from urllib.parse import urlsplit

import networkx as nx
import pytest
from programs import needs, output

from layercrawl import Project

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    uv, folder = needs("uv"), tmp_path_factory.mktemp("installiert ö")
    output(uv, "build", "--out-dir", folder, ROOT)  # the wheel is built from the source archive
    output(uv, "venv", "--python", sys.executable, folder / "env")
    pinned = ["--constraints", Path(".ci", "requirements.txt")]
    env = os.environ | {"UV_COMPILE_BYTECODE": "0"}  # compiling every dependency takes longer than the demo
    output(uv, "pip", "install", "--python", folder / "env", *pinned, next(folder.glob("*.whl")), cwd=ROOT, env=env)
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
    script = "from layercrawl.statements import statement; print(statement('samplers/snowball'))"
    assert "Snowball" in output(python, "-c", script, cwd=tmp_path, env=os.environ | {"LC_ALL": "C"})


def test_the_wheel_makes_a_report_and_runs_a_saved_query(installed, demo):
    output(installed, "report", cwd=demo.folder)
    assert "Arnvik Harbour News" in (demo.folder / "report.html").read_text(encoding="utf-8")
    assert "passed_on" in output(installed, "query", "--saved", "top_amplifiers", cwd=demo.folder)


def test_the_example_notebook_runs(demo):
    import nbformat
    from nbclient import NotebookClient

    notebook, hops = nbformat.read(ROOT / "examples/demo.ipynb", as_version=4), demo.status()["hops"]
    notebook.cells.append(nbformat.v4.new_code_cell("import asyncio; assert asyncio.get_running_loop()"))
    NotebookClient(notebook, timeout=180, resources={"metadata": {"path": demo.folder.parent}}).execute()
    assert demo.status()["hops"] == hops + 1
    assert nx.read_gexf(demo.folder / "forwards.gexf").size() > 100


def test_browser_opens_logged_in_with_the_saved_queries_and_keeps_the_server_up(installed, demo, chromium, tmp_path):
    demo.db_stop()
    with (demo.folder / "layercrawl.yaml").open("a", encoding="utf-8") as config:
        config.write("\nneo4j: {idle_timeout: 8s}\n")
    hosts = set()

    def keep_at_home(route):
        hosts.add(host := urlsplit(route.request.url).hostname)
        return route.continue_() if host in ("127.0.0.1", None) else route.abort()

    with chromium() as page:
        page.context.route("**/*", keep_at_home)
        page.on("websocket", lambda socket: hosts.add(urlsplit(socket.url).hostname))
        said = dict(line.split(": ", 1) for line in output(installed, "browser", cwd=demo.folder).splitlines())
        shortcut = demo.folder / ".layercrawl/neo4j/open.html"
        assert os.name == "nt" or shortcut.stat().st_mode & 0o077 == 0
        page.goto(shortcut.as_uri())
        page.get_by_text("for usage of the").first.wait_for()
        assert said["Password"] not in page.url
        page.get_by_test_id("editor-Run").click()
        page.locator("svg g.node").nth(10).wait_for()
        assert page.locator("svg g.relationship").count() > 10
        page.screenshot(path=tmp_path / "browser.png")

        page.wait_for_timeout(11_000)
        assert demo.db_status(), "an open tab is use"
        page.get_by_test_id("navigationFavorites").click()
        page.get_by_text("layercrawl", exact=True).click()
        page.get_by_text("Who passes on the most").click()
        page.get_by_test_id("editor-Run").click()
        top = demo.table(saved="top_amplifiers").rows[0][0]
        page.get_by_role("cell", name=top).wait_for()

        # The printed address, in a browser that has not been here, needs only the password.
        other = page.context.browser.new_page()
        other.context.route("**/*", keep_at_home)
        other.goto(said["Neo4j Browser"])
        other.get_by_test_id("password").fill(said["Password"])
        other.get_by_test_id("connect").click()
        other.get_by_text("You are connected").wait_for()
    assert hosts - {None} == {"127.0.0.1"}
