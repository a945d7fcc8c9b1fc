import os
import re
from contextlib import ExitStack, contextmanager
from pathlib import Path

import known_world
import pytest
from fake_telegram import FakeTelegram
from fake_youtube import FakeYouTube
from loopback import Loopback
from programs import needs
from studies import Study

from layercrawl.config.models import Neo4j
from layercrawl.graph.database import connect_to_local, connect_to_own
from layercrawl.reporting import Reporter
from layercrawl.server.local import LocalServer


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("LAYERCRAWL_FORBID_SKIPS"):
        report.outcome, report.longrepr = "failed", f"Skips are not allowed here: {report.longrepr[-1]}"
    return report


@pytest.fixture(autouse=True)
def never_the_developers_own_server(monkeypatch):
    monkeypatch.delenv("LAYERCRAWL_NEO4J_URI", raising=False)


@pytest.fixture(scope="session")
def corpus():
    if not os.environ.get("LAYERCRAWL_CORPUS"):
        pytest.skip("LAYERCRAWL_CORPUS does not name a folder of real pages and graphs")
    return Path(os.environ["LAYERCRAWL_CORPUS"]).resolve()


@pytest.fixture(scope="session")
def neo4j(tmp_path_factory):
    """One real server for all the tests that do not need their own."""
    uri, password = (os.environ.get(f"LAYERCRAWL_TEST_NEO4J_{name}") for name in ("URI", "PASSWORD"))
    with ExitStack() as stack:
        if uri or password:
            if not (uri and password):
                pytest.fail("Set both LAYERCRAWL_TEST_NEO4J_URI and LAYERCRAWL_TEST_NEO4J_PASSWORD.", pytrace=False)
            if int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", 1)) > 1:
                pytest.fail("Add -n0: several processes would empty each other's database.", pytrace=False)
            database = connect_to_own(Neo4j(uri=uri, password=password))
        else:
            server = LocalServer(tmp_path_factory.mktemp("shared") / "neo4j", 600, None, Reporter())
            database, password = connect_to_local(server), server.password
            stack.callback(server.stop)
        stack.callback(database.close)
        patch = stack.enter_context(pytest.MonkeyPatch.context())
        patch.setenv("TEST_NEO4J_URI", re.sub(r"^bolt", "neo4j", database.uri))
        patch.setenv("TEST_NEO4J_PASSWORD", password)
        yield database


def empty(neo4j):
    with neo4j.session() as session:
        session.run("MATCH ()-[edge]->() CALL (edge) { DELETE edge } IN TRANSACTIONS OF 50000 ROWS").consume()
        session.run("MATCH (node) DELETE node").consume()


@pytest.fixture
def study(neo4j, tmp_path):
    """Makes a project on the shared server. Each call empties the database."""
    made = []

    def make(config, files=None):
        empty(neo4j)
        made.append(Study(tmp_path / f"Studie ä {len(made)}", config, files, shared=True))
        return made[-1]

    return make


@pytest.fixture(scope="session")
def known_crawl(neo4j, tmp_path_factory):
    empty(neo4j)
    with FakeTelegram() as telegram, FakeYouTube() as youtube:
        config = known_world.set_up(telegram, youtube)
        project = Study(tmp_path_factory.mktemp("known") / "crawl", config, known_world.FILES, shared=True)
        project.run()
    return config, known_world.FILES | {"archive.sqlite": (project.folder / "archive.sqlite").read_bytes()}


@pytest.fixture
def known(study, known_crawl):
    """A project that has crawled the world of known_world.py."""
    return study(*known_crawl)


@pytest.fixture(scope="session")
def chromium():
    from playwright.sync_api import sync_playwright

    program = needs("chromium")

    @contextmanager
    def new_page():
        with sync_playwright() as playwright:
            yield playwright.chromium.launch(executable_path=program).new_page(viewport={"width": 1300, "height": 900})

    return new_page


@pytest.fixture
def local_study(tmp_path):
    """Makes a project with a server of its own, which starts only if the test needs it."""
    made = []

    def make(config=None, files=None):
        made.append(Study(tmp_path / f"Meine Größe {len(made)}", config, files, shared=False))
        return made[-1]

    yield make
    for home in tmp_path.rglob(".layercrawl/neo4j"):
        LocalServer(home, 1, None, Reporter()).erase()


@pytest.fixture
def telegram():
    with FakeTelegram() as fake:
        yield fake


@pytest.fixture
def youtube():
    with FakeYouTube() as fake:
        yield fake


@pytest.fixture
def api():
    with Loopback() as fake:
        yield fake


@pytest.fixture
def elsewhere():
    with Loopback() as fake:
        yield fake
