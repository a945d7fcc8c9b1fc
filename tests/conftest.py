import os
from pathlib import Path

import pytest
from fake_telegram import FakeTelegram
from fake_youtube import FakeYouTube
from loopback import Loopback
from studies import Study

from layercrawl.graph.database import connect_to_local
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
    server = LocalServer(tmp_path_factory.mktemp("shared") / "neo4j", 600, None, Reporter())
    database = connect_to_local(server)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TEST_NEO4J_URI", database.uri.replace("bolt:", "neo4j:"))
        patch.setenv("TEST_NEO4J_PASSWORD", server.password)
        yield database
    database.close()
    server.stop()


@pytest.fixture
def study(neo4j, tmp_path):
    """Makes a project on the shared server. Each call empties the database."""
    made = []

    def make(config, files=None):
        with neo4j.session() as session:
            session.run("MATCH ()-[edge]->() CALL (edge) { DELETE edge } IN TRANSACTIONS OF 50000 ROWS").consume()
            session.run("MATCH (node) DELETE node").consume()
        made.append(Study(tmp_path / f"Studie ä {len(made)}", config, files, shared=True))
        return made[-1]

    return make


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
