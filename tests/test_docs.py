import re
from importlib.metadata import entry_points
from pathlib import Path

import click
import pytest
from fake_telegram import post

from layercrawl.cli.main import cli
from layercrawl.config import models
from layercrawl.config.loader import load_config
from layercrawl.connectors.tables.auth import Auth
from layercrawl.connectors.tables.paging import Paging
from layercrawl.connectors.tables.request_settings import Sign
from layercrawl.parsing import rules
from layercrawl.saved import saved_queries

ROOT = Path(__file__).parent.parent
PAGES = {path: path.read_text(encoding="utf-8") for path in (ROOT / "README.md", *ROOT.glob("docs/**/*.md"))}
MANUAL = "\n".join(PAGES.values())


def examples(language):
    return re.findall(rf"```{language}\n(.*?)```", MANUAL, re.S)


def test_every_command_and_option_is_documented():
    for name, command in cli.commands.items():
        row = re.search(rf"^\| `{name}\b.*", PAGES[ROOT / "docs/commands.md"], re.M)[0]
        for option in command.params:
            if isinstance(option, click.Option) and option.name not in ("project", "debug"):
                assert any(spelling in row for spelling in option.opts + option.secondary_opts)


def test_every_setting_is_documented():
    classes = [models.Config, models.Layer, models.Filter, models.Stop, models.Neo4j, Auth, Paging, Sign]
    classes += [rules.Rules, rules.EdgeRule, rules.MessageRule, rules.AccountRule, rules.Target, rules.Identity]
    for group in ("connectors", "samplers"):
        loaded = (point.load() for point in entry_points(group=f"layercrawl.{group}") if point.name != "tables")
        classes += [getattr(each, "Settings", each) for each in loaded]
    settings = {field.alias or name for each in classes for name, field in each.model_fields.items()}
    assert [name for name in settings if not re.search(rf"`{name}`|  {name}:", MANUAL)] == []


def test_every_saved_query_is_documented_with_its_parameters():
    for name, query in saved_queries().items():
        row = re.search(rf"^\| `{name}` (.*)", PAGES[ROOT / "docs/exploring.md"], re.M)[1]
        assert re.findall(r"`(\w+)`", row) == query.parameters


def test_links_lead_somewhere():
    links = [path.parent / link for path, text in PAGES.items() for link in re.findall(r"\]\((?!http)([^)#]+)", text)]
    assert links and [link for link in links if not link.exists()] == []


@pytest.mark.parametrize("example", examples("yaml"), ids=lambda text: text.partition(":")[0])
def test_example_configs_load(local_study, example):
    variables = "".join(f"{name}=x\n" for name in re.findall(r"\$\{(\w+)\}", example))
    config, _ = load_config(local_study(example, {".env": variables}).folder)
    assert config.layers or config.neo4j.uri


def test_the_python_and_cypher_examples_run(study, telegram, monkeypatch):
    telegram.channel("harbour", post(1, links=["ferry"]), post(2, forward="ferry/1"))
    project = study(telegram.config(["harbour"]))
    monkeypatch.chdir(project.folder)
    exec(next(text for text in examples("python") if "Project(" in text).replace('"news"', '"."'))
    assert (project.folder / "news.graphml").exists()
    assert sorted(project.rows(examples("cypher")[0])) == [
        ["telegram:harbour", kind, "telegram:ferry", 1] for kind in ("forward", "mention")
    ]
