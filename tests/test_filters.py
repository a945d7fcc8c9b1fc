import pytest
from fake_telegram import post

from layercrawl import ConfigError


@pytest.fixture
def world(telegram):
    telegram.channel(
        "harbour",
        post(1, "Der Hafen bleibt heute wegen des Sturms geschlossen, die FÄHRE auch.", links=["ferry"]),
        post(2, "The harbour stays closed today because of the storm.", links=["market/1"]),
        post(3, None, forward="pier/1"),
        subscribers=5,
    )
    telegram.channel("ferry", post(1, links=["beyond"]), subscribers=10)
    for name in ("market", "pier", "beyond"):
        telegram.channel(name, subscribers=5000)
    return lambda rules: telegram.config(["harbour"], filter=rules, stop={"hops": 9})


@pytest.mark.parametrize(
    ("rules", "kept"),
    [
        ({"min_followers": 100}, {"market", "pier"}),
        ({"max_followers": 100}, {"ferry"}),
        ({"keywords": ["fähre"]}, {"ferry"}),
        ({"languages": "en"}, {"market", "pier"}),
        ({"since": "2026-01-02", "until": "2026-01-02"}, {"market"}),
        ({"edges": ["edge.kind <> 'mention' // a comment"]}, {"market", "pier"}),
        ({"accounts": ["account.handle <> 'market'"]}, {"ferry", "pier"}),
        ({"messages": ["message.forwarded"]}, {"pier"}),
    ],
)
def test_a_filter_decides_the_same_ties_before_or_after_the_crawl(study, world, rules, kept):
    def targets():
        return {
            target.removeprefix("telegram:") for source, _, target in project.ties() if source == "telegram:harbour"
        }

    project = study(world(rules))
    project.run()
    assert targets() == kept
    assert set(project.fetched()) & {"ferry", "market", "pier"} >= kept

    project = study(world({}))
    project.run()
    unfiltered = project.everything()
    project.configure(world(rules))
    assert targets() == kept
    refiltered = project.everything()
    project.rebuild()
    assert project.everything() == refiltered
    project.configure(world({}))
    assert project.everything() == unfiltered


def test_a_rejected_account_leads_nowhere_until_it_is_readmitted(study, world, telegram):
    project = study(world({"min_followers": 100}))
    project.run()
    assert {key: node["rejected"] for key, node in project.nodes().items() if "rejected" in node} == {
        "telegram:ferry": "min_followers"
    }
    assert "beyond" not in project.fetched()
    assert project.status()["layers"]["telegram"]["rejected"]["accounts"] == 1
    project.configure(world({}))
    project.run()
    assert "beyond" in project.fetched()
    assert len(telegram.requests) == len(set(telegram.requests))


@pytest.mark.parametrize(
    "condition",
    [
        "acount.followers > 5",
        "account.followers >",
        "account.followers > $limit",
        "'text'",
        "true) THEN 1 END AS x DETACH DELETE account WITH account, CASE WHEN (true",
        "EXISTS { CREATE (:Scratch) }",
    ],
)
def test_a_wrong_condition_is_refused_before_any_request(study, world, telegram, condition):
    project = study(world({"accounts": ["true", condition]}))
    for command in (project.check, project.hop):
        with pytest.raises(ConfigError, match=r"layercrawl.yaml:\d+: layers.telegram.filter.accounts"):
            command()
    assert telegram.requests == []


def test_a_misspelt_property_is_pointed_out(study, world):
    project = study(world({"accounts": ["account.folowers > 5"]}))
    project.hop()
    assert 'nothing has a property "folowers"' in project.notes.text


def test_a_condition_that_fails_on_data_loses_nothing(study, world, telegram):
    project = study(world({"messages": ["1 / (message.views - 1) > 0"]}))
    with pytest.raises(ConfigError, match=r"layers\.telegram\.filter\.messages"):
        project.hop()
    project.configure(world({}))
    project.hop()
    assert project.fetched() == {"harbour": 1}
    assert telegram.requests == ["/s/harbour"]
