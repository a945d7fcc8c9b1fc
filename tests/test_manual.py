"""Follows the README and the tutorial as they are written."""

import os
import re
import shlex
import subprocess
from pathlib import Path

import networkx as nx
import openpyxl
import pytest
from conftest import empty
from fake_telegram import post
from studies import COMMAND

ROOT = Path(__file__).parent.parent


@pytest.fixture
def follow(neo4j, tmp_path):
    """Saves a page's files and runs its commands, in their order. `by_hand` does what its prose asks after one."""
    login = {f"LAYERCRAWL_NEO4J_{name}": os.environ[f"TEST_NEO4J_{name}"] for name in ("URI", "PASSWORD")}
    environment = os.environ | login | {"BROWSER": "true"}

    def run(text, by_hand):
        folder, printed = tmp_path, {}
        empty(neo4j)
        for name, language, block in re.findall(r"(?:as `(\S+)`:\n\n)?```(\w+)\n(.*?)```", text, re.S):
            if name:
                (folder / name).write_text(block, "utf-8")
            for program, *words in (shlex.split(line, True) for line in block.splitlines() if language == "sh"):
                if program == "cd":
                    folder /= words[0]
                    continue
                assert program == "layercrawl"
                done = subprocess.run([*COMMAND, *words], cwd=folder, env=environment, capture_output=True, text=True)
                assert done.returncode == 0, (words, done.stderr)
                printed[line := " ".join(words)] = done.stdout
                for start, act in by_hand.items():
                    if line.startswith(start):
                        act(folder)
        return folder, printed

    return run


def test_the_readmes_crawl(follow, telegram):
    telegram.channel("tagesschau", post(1, forward="ferry/1"))
    telegram.channel("ferry", post(1, links=["pier"]))

    def point_at_loopback(folder):
        config = folder / "news" / "layercrawl.yaml"
        text, count = re.subn(
            r"(?m)^( +)type: telegram\b.*", rf"\g<0>\n\1base_url: {telegram.url}", config.read_text("utf-8")
        )
        assert count == 1
        config.write_text(text, "utf-8")

    section = (ROOT / "README.md").read_text("utf-8").partition("## Your own crawl")[2]
    folder, _ = follow(section, {"init": point_at_loopback})
    ties = set(nx.read_graphml(folder / "news.graphml").edges())
    assert ties == {("telegram:tagesschau", "telegram:ferry"), ("telegram:ferry", "telegram:pier")}
    assert (folder / "report.html").exists()


def test_the_tutorial(follow):
    rejected = []

    def reject_the_first_doubt(folder):
        book = openpyxl.load_workbook(folder / "review.xlsx")
        header, first, *_ = book.active.rows
        cells = {title.value: cell for title, cell in zip(header, first, strict=True)}
        cells["same"].value = "no"
        rejected.append(cells["key_1"].value)
        book.save(folder / "review.xlsx")

    folder, _ = follow(
        (ROOT / "docs/tutorial.md").read_text("utf-8"), {"match review --output": reject_the_first_doubt}
    )
    accounts, actors = (nx.read_gexf(folder / f"{level}.gexf") for level in ("accounts", "actors"))
    assert {layer for _, layer in accounts.nodes("layer")} == {"telegram", "youtube", "forum"}
    assert accounts.nodes["forum:arnvik_harbour"]["island"] == "Arnvik"
    assert {"Arnvik Harbour News", "Brisa Council"} < {label for _, label in actors.nodes("label")}
    assert len(actors) < len(accounts)
    assert rejected[0] in (folder / "actors.csv").read_text("utf-8")
    assert "languages" in (folder / "methods.md").read_text("utf-8")
    assert (folder / "islands.zip").exists()
