import re
from contextlib import contextmanager

import networkx as nx
import pytest
from fake_telegram import post
from known_world import GONE, PIER, SPAM
from studies import edge_list, edges_csv

from layercrawl import ConfigError
from layercrawl.report import drawing, figures

HOSTILE = '</script><!--<img src="http://127.0.0.1:9/x" onerror="document.title=1">{{ 7*7 }}\u2028😀'


@pytest.fixture
def opened(chromium, tmp_path):
    @contextmanager
    def open_report(path):
        requests, complaints = [], []
        with chromium() as page:
            page.on("request", lambda request: requests.append(request.url))
            page.on("console", lambda message: complaints.append(message.text))
            page.on("pageerror", lambda error: complaints.append(str(error)))
            page.context.set_offline(True)
            page.goto(path.as_uri())
            yield page
            page.screenshot(path=tmp_path / "report.png", full_page=True)
        assert (requests, complaints) == ([path.as_uri()], [])

    return open_report


def rows(page, table):
    texts = page.locator(f"#{table} tr:has(td)").all_inner_texts()
    return [" ".join(text.split()) for text in texts]


def test_the_figures_are_right(known, opened):
    assert "report.html" in known.cli("report", "--by", "Party").stdout
    with opened(known.folder / "report.html") as page:
        assert page.locator("#totals dd").all_inner_texts() == ["7", "5", "12", "19", "2"]
        assert rows(page, "coverage") == ["telegram 6 2 1 1 0 0 1 1", "youtube 2 2 0 0 0 0 0 0"]
        assert rows(page, "flows") == ["telegram 3 of 5 fetched 7 78% 2 22%", "youtube 2 of 2 fetched 1 50% 1 50%"]
        assert rows(page, "top-in")[:2] == ["Harbour 3", "Studio 2"]
        assert rows(page, "rejections") == [f"telegram min_followers 1 accounts {SPAM}"]
        assert [row.split()[-1] for row in rows(page, "gaps")] == [GONE, PIER]
        page.get_by_text("The numbers").click()
        assert rows(page, "growth") == ["0 2 0 1 0", "1 3 2 1 1", "2 1 2 0 1"]
        assert page.locator("svg circle title", has_text="for each fetched").all_text_contents() == [
            "found for each fetched: 1.33",
            "found for each fetched: 0.333",
        ]
        assert rows(page, "group-coverage")[2:4] == [
            "Red telegram 2 0 0 0 0 0 1 1",
            "youtube 0 none known 0 0 0 0 0 0 0",
        ]
        assert rows(page, "group-matrix")[:2] == [
            "Green 2 of 2 fetched 2 33% 0 0% 2 33% 2 33%",
            "Red 0 of 1 fetched no data no data no data no data",
        ]
    with pytest.raises(ConfigError, match='Did you mean "party"'):
        known.report(by="partie")


def test_search_click_layers_hops_and_actors(known, opened):
    with opened(known.report(by="party")) as page:
        shown, panel = page.locator("#shown"), page.locator("#panel")
        assert shown.inner_text() == "7 accounts and 11 ties are drawn."
        x, y = page.evaluate("view.place(view.network.nodes.find((node) => node.label === 'Pier'))")
        page.locator("canvas").click(position={"x": x, "y": y})
        assert "fetched in hop 2, truncated" in panel.inner_text()
        page.fill("#search", "HARB")
        assert "1 found" in panel.inner_text()
        page.keyboard.press("Enter")
        assert re.search(r"followers\s+1,000.*party\s+Green.*forward × 2", panel.inner_text(), re.S)
        page.select_option("#level", "actors")
        assert shown.inner_text() == "2 actors (ringed), 4 accounts with no actor, and 9 ties are drawn."
        page.select_option("#level", "accounts")
        page.locator("#hop").fill("0")
        assert shown.inner_text() == "3 accounts and 6 ties are drawn."
        page.get_by_label("youtube").uncheck()
        assert shown.inner_text() == "2 accounts and 3 ties are drawn."
        before = page.locator("canvas").screenshot()
        page.select_option("#colour", "group")
        assert page.locator("canvas").screenshot() != before
        page.get_by_label("telegram").uncheck()
        page.click("#fit")
        assert shown.inner_text() == "0 accounts and 0 ties are drawn."


def test_crawled_text_stays_text(study, telegram, opened):
    telegram.channel("harbour", post(1, HOSTILE, links=["ferry"]), description=HOSTILE).title = HOSTILE
    config = telegram.config([{HOSTILE: "harbour"}], top={"name": HOSTILE})
    project = study(config)
    project.hop()
    project.table("MATCH (a:Account) SET a.url = 'javascript:document.title=1'", write=True)
    with opened(project.report(by="bio")) as page:
        for level in ("accounts", "actors"):
            page.select_option("#level", level)
            page.fill("#search", "img src")
            page.locator("#panel button").click()
            assert HOSTILE[:70] in page.locator("#panel h2").text_content()
            assert HOSTILE[:70] in page.locator("#panel dl").text_content()
            page.fill("#search", "")
        assert page.title().startswith(HOSTILE[:70])
        assert page.locator("img, a").count() == 0


def test_a_large_network_is_drawn_in_a_stated_part_and_counted_in_full(study, opened, monkeypatch):
    graph = nx.DiGraph(nx.barabasi_albert_graph(300, 4, seed=1).edges)
    project = study(edge_list(["4"], connector={"direction": "both"}), edges_csv(graph.edges))
    project.run()
    monkeypatch.setattr(drawing, "MOST_ACCOUNTS", 40)
    monkeypatch.setattr(drawing, "MOST_TIES", 50)
    with opened(project.report(by="handle")) as page:
        assert page.inner_text("#shown") == "40 accounts and 50 ties are drawn."
        assert "the 40 best-connected of 300 accounts" in page.inner_text("#part")
        drawn = {int(key[2:]) for key in page.evaluate("data.accounts.map((account) => account.key)")}
        assert sorted(degree for _, degree in graph.degree(drawn)) == sorted(dict(graph.degree).values())[-40:]
        assert f"Of the {graph.subgraph(drawn).size()} ties" in page.inner_text("#part")
        assert rows(page, "flows") == [f"g 300 of 300 fetched {graph.size():,} 100%"]
        most = sorted(dict(graph.out_degree).values(), reverse=True)[:10]
        assert [int(row.split()[-1]) for row in rows(page, "top-out")] == most
        assert rows(page, "group-coverage")[-1].startswith("(286 smaller groups) g 286")


def test_a_report_before_the_first_hop_and_with_one_account(study, opened):
    project = study(edge_list(["a"]), edges_csv(["aa"]))
    for drawn in ("0 accounts", "1 account"):
        with opened(project.report()) as page:
            assert page.inner_text("#shown") == f"{drawn} and 0 ties are drawn."
        project.hop()


def test_tail_shares_count_accounts_of_degree_zero():
    import pandas as pd

    assert figures.tail_shares(pd.Series([0, 1, 1, 5])) == [(1, 0.75), (5, 0.25)]
