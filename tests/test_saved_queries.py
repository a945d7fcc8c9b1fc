"""Each saved query's answer on the known world."""

import json
from datetime import UTC, date, datetime

import pytest
from known_world import FAR, FERRY, GONE, HARBOUR, OTHER, PIER, STUDIO
from studies import one_layer

from layercrawl import ConfigError, Project


def day(number):
    return datetime(2026, 1, number, 12, tzinfo=UTC)


# A query, its parameters, the columns to look at, and their rows.
ANSWERS = [
    (
        "top_amplifiers",
        {},
        "account passed_on sources truncated",
        [[HARBOUR, 2, 1, False], [FERRY, 1, 1, False], [PIER, 1, 1, True]],
    ),
    ("top_amplifiers", {"layer": "youtube"}, "account", []),
    ("most_amplified", {}, "account amplifiers times", [[HARBOUR, 2, 2], [FERRY, 1, 2]]),
    ("most_referenced", {"limit": "3"}, "account referrers weight", [[HARBOUR, 3, 3], [STUDIO, 2, 2], [FERRY, 1, 3]]),
    ("most_referenced", {"kind": "follow"}, "account referrers", [[OTHER, 1]]),
    (
        "cross_platform_bridges",
        {},
        "account neighbours points_to pointed_to_by other_layers",
        [[STUDIO, 2, 1, 2, ["telegram"]], [FERRY, 1, 1, 0, ["youtube"]], [HARBOUR, 1, 1, 1, ["youtube"]]],
    ),
    (
        "layer_flows",
        {},
        "from_layer to_layer kind ties weight",
        [
            ["telegram", "telegram", "forward", 3, 4],
            ["telegram", "telegram", "mention", 4, 4],
            ["telegram", "youtube", "link", 2, 2],
            ["youtube", "telegram", "link", 1, 1],
            ["youtube", "youtube", "follow", 1, 1],
        ],
    ),
    ("mutual_ties", {}, "one other there back", [[FERRY, HARBOUR, 1, 3], [HARBOUR, STUDIO, 1, 1]]),
    (
        "forward_cascade",
        {"message": "https://t.me/Harbour/1"},
        "depth message published_at minutes_later",
        [[1, f"{FERRY}/4", day(4), 3 * 1440], [1, f"{PIER}/7", day(7), 6 * 1440]],
    ),
    (
        "actor_accounts",
        {"actor": "anna"},
        "actor account source",
        [["Anna", HARBOUR, "seed"], ["Anna", STUDIO, "seed"]],
    ),
    (
        "path_from_seed",
        {"account": "@Faraway"},
        "step account hop sampler tied_by",
        [[0, FERRY, 1, "seeds", []], [1, PIER, 2, "snowball", ["mention"]], [2, FAR, None, None, ["mention"]]],
    ),
    ("path_from_seed", {"account": "https://youtube.com/@studio"}, "step account", [[0, STUDIO]]),
    (
        "coverage_by_hop",
        {"layer": "telegram"},
        "found_in_hop found fetched of_them_truncated unavailable rejected not_tried",
        [[0, 2, 2, 0, 0, 0, 0], [1, 3, 1, 1, 1, 1, 0], [2, 1, 0, 0, 0, 0, 1]],
    ),
    ("gaps", {}, "account outcome covered_from", [[GONE, "missing", None], [PIER, "truncated", day(2)]]),
    ("search_messages", {"text": "VOTE", "limit": 2}, "message author", [[f"{PIER}/7", PIER], [f"{FERRY}/4", FERRY]]),
    (
        "messages_by_week",
        {"layer": "telegram"},
        "week messages accounts unread_accounts",
        [[date(2025, 12, 29), 9, 3, 1], [date(2026, 1, 5), 7, 3, 0], [date(2026, 1, 12), 1, 1, 0]],
    ),
]


def test_each_saved_query_gives_the_known_answer(known):
    for name, parameters, columns, expected in ANSWERS:
        table = known.table(saved=name, parameters=parameters)
        assert [[row[table.columns.index(column)] for column in columns.split()] for row in table.rows] == expected, (
            name
        )
    drawn = [(one["key"], tie["kind"], other["key"]) for one, tie, other in known.table(saved="draw_network").rows]
    assert (drawn[0], len(drawn)) == ((HARBOUR, "forward", FERRY), 11)
    around = known.table(saved="draw_account", parameters={"account": STUDIO}).rows
    assert {other["key"] for _, _, other in around} == {HARBOUR, FERRY, OTHER, "actor:anna"}
    assert {name for name, *_ in ANSWERS} | {"draw_network", "draw_account"} == set(Project.saved_queries())


def test_a_cascade_goes_through_quotes_of_quotes_and_bare_reposts(study):
    rows = "who,id,quoted,reposted\na,1,,\nb,2,https://x.com/a/status/1,\nc,3,https://x.com/b/status/2,\n"
    rows += "d,4,,https://x.com/c/status/3\n"
    edges = [
        {
            "each": "rows",
            "source": {"field": "id", "as": "message"},
            "target": {"field": "quoted", "as": "url"},
            "type": "quote",
        },
        {"each": "rows", "target": {"field": "reposted", "as": "url"}, "type": "repost"},
    ]
    tables = {"rows": {"type": "file", "path": "rows.csv", "key": "who"}}
    project = study(one_layer(tables, {"edges": edges}, list("abcd"), platform="twitter"), {"rows.csv": rows})
    project.run()
    cascade = project.query(saved="forward_cascade", parameters={"message": "g:1"})
    assert cascade[["depth", "account", "kind", "of"]].values.tolist() == [
        [1, "g:b", "quote", "g:1"],
        [2, "g:c", "quote", "g:2"],
        [3, "g:d", "repost", "g:3"],
    ]


def test_a_misspelt_name_is_an_error_and_not_an_empty_answer(known):
    for name, parameters, message in [
        ("top_amplifier", {}, 'Did you mean "top_amplifiers"'),
        ("top_amplifiers", {"layers": "x"}, "It takes: layer, limit"),
        ("top_amplifiers", {"layer": "telgram"}, 'Did you mean "telegram"'),
        ("top_amplifiers", {"limit": "ten"}, "not a whole number"),
        ("most_referenced", {"kind": "forwards"}, 'Did you mean "forward"'),
        ("path_from_seed", {}, "needs the parameter account"),
        ("path_from_seed", {"account": "nobody"}, 'no account "nobody"'),
        ("forward_cascade", {"message": "telegram:harbour/99"}, "no message"),
        ("actor_accounts", {"actor": "Ana"}, 'Did you mean "anna"'),
    ]:
        with pytest.raises(ConfigError, match=message):
            known.query(saved=name, parameters=parameters)


def test_queries_on_the_command_line(known):
    assert "top_amplifiers" in known.cli("query", "--list").stdout
    assert ":param {account:" in known.cli("query", "--saved", "path_from_seed", "--show").stdout
    saved = known.cli("query", "--saved", "most-amplified", "--param", "limit=1", "--format", "json")
    assert [row["account"] for row in json.loads(saved.stdout)] == [HARBOUR]
    own = known.cli("query", "RETURN $n + 1 AS n, $id AS id", "-p", "n=1", "-p", "id=0123", "--format", "json")
    assert json.loads(own.stdout) == [{"n": 2, "id": "0123"}]
    assert "--saved" in known.cli("query", status=2).stderr


def test_on_ones_own_server_browser_gets_the_address_and_no_password(known):
    login = known.browser()
    assert login.url.startswith("http://127.0.0.1:7474/browser/?dbms=neo4j%3A%2F%2Fneo4j%40127.0.0.1")
    assert (login.password, login.shortcut) == (None, None)
