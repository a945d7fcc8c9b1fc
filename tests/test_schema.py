import json

import pytest
import yaml
from jsonschema import Draft7Validator
from test_docs import examples

from layercrawl import Project

VALIDATOR = Draft7Validator(Project.schema())


def errors(text):
    """As an editor reads YAML, in which a date is text."""
    return list(VALIDATOR.iter_errors(json.loads(json.dumps(yaml.safe_load(text), default=str))))


def test_a_new_project_names_a_valid_schema_and_fits_it(tmp_path):
    config = (Project.init(tmp_path, ["telegram", "youtube", "follows"], "durov").folder / "layercrawl.yaml").read_text(
        "utf-8"
    )
    named = config.splitlines()[0].removeprefix("# yaml-language-server: $schema=")
    assert json.loads((tmp_path / named).read_text("utf-8")) == VALIDATOR.schema
    Draft7Validator.check_schema(VALIDATOR.schema)
    assert errors(config) == []


def test_the_manuals_and_the_built_in_rules_fit():
    from test_docs import ROOT

    rules = [yaml.safe_load(path.read_text("utf-8")) for path in ROOT.glob("layercrawl/platforms/*/rules.yaml")]
    configs = [yaml.safe_dump({"layers": {"g": {"connector": "telegram", "parser": each}}}) for each in rules]
    assert [error.message for text in (*examples("yaml"), *configs) for error in errors(text)] == []


@pytest.mark.parametrize(
    "layer",
    [
        "{connector: telgram}",
        "{connector: {type: telegram, max_mesages: 5}}",
        "{connector: {type: edgelist}}",
        "{connector: {posts: {type: request, endpont: x}}}",
        "{connector: telegram, sampler: {type: degree, p_burn: 0.5}}",
        "{connector: telegram, sampler: {type: forest_fire, p_burn: 2}}",
        "{connector: telegram, filter: {min_followers: many}}",
    ],
)
def test_mistakes_are_marked(layer):
    assert errors(f"layers: {{g: {layer}}}")
