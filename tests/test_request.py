import base64
import json
import time
from urllib.parse import parse_qsl
from xml.etree import ElementTree

import pytest
from studies import one_layer

from layercrawl import ConfigError
from layercrawl.connectors.addresses import is_inward
from layercrawl.connectors.tables.records import joined

SECRET = "s3cr3t/+key=42"
FOLLOWS = {"edges": {"target": "data[].name", "type": "follow"}}
NAMES = [f"n{number}" for number in range(7)]
PAPER = """
seeds:
  tiktok:
    - 'Gull Ltd': gull
  x: ['Gull Ltd': gull_x]
layer:
  tiktok:
    connector:                   # named tables; `common` holds settings for all of them
      common: {requests_per_second: 500}
      infos:
        type: request            # or: file, sql, command
        endpoint: https://api.example/user/info/
        request_body_template: '{"user_name": "$node_name"}'
        method: POST
      connections:
        type: request
        endpoint: https://api.example/user/following/
        request_body_template: '{"user_name": "$node_name"}'
        method: POST
    parser:
      edges:                     # one rule or a list
        source: $node_name
        target: {type: follow, field: "connections.data.[].name", regex: null}
        type: repost             # the kind for targets that name none
      node:
        display_name: {field: infos.display_name, regex: null}
        subscriber_count: {field: infos.subscriber_count, regex: null}
"""


def table(api, path="/u/$node_name", **settings):
    return {"type": "request", "endpoint": api.url + path, "requests_per_second": 2000, "retries": 1, **settings}


def listing(names, **more):
    return {"data": [{"name": name} for name in names], **more}


def targets(project):
    return {target.removeprefix("g:"): weight for (_, _, target), weight in project.ties().items()}


def outcomes(project):
    return {node["handle"]: (node["state"], node.get("reason")) for node in project.nodes().values() if "hop" in node}


def papers_api(call):
    name = call.json["user_name"]
    if name == "gone":
        return 404, {}
    profile = {"display_name": name.title(), "subscriber_count": 10 * len(name)}
    return 200, profile if "info" in call.path else listing({"gull": ["tern", "gone"], "tern": ["gull"]}[name])


def test_the_papers_listing_runs(study, api):
    api.answer = papers_api
    project = study(PAPER.replace("https://api.example", api.url))
    project.cli("hop", "--layer", "tiktok")
    project.hop("tiktok")
    assert set(project.ties()) == {
        (f"tiktok:{source}", "follow", f"tiktok:{target}")
        for source, target in (("gull", "tern"), ("gull", "gone"), ("tern", "gull"))
    }
    tern = project.nodes()["tiktok:tern"]
    assert (tern["name"], tern["followers"], tern["hop"], tern["source"]) == ("Tern", 40, 2, "request")
    assert project.states()["tiktok:gone"] == "missing"
    assert [(call.method, call.headers["Content-Type"]) for call in api.calls] == [("POST", "application/json")] * 5
    assert project.rebuilds_the_same()


def test_try_shows_records_beside_rules_and_stores_nothing(local_study, api):
    api.answer = papers_api
    project = local_study(PAPER.replace("https://api.example", api.url).replace("infos.subscriber_count", "infos.fans"))
    said = project.cli("try", "--layer", "tiktok", "@Gull").stdout
    for expected in (
        '"display_name": "Gull"',
        "tiktok:gull -[follow, weight 1]-> tiktok:tern",
        "from infos.fans",
        "matched nothing",
    ):
        assert expected in said
    trial = json.loads(project.cli("try", "gull", "--json").stdout)
    assert trial["records"] == [
        {"infos": {"display_name": "Gull", "subscriber_count": 40}, "connections": listing(["tern", "gone"])}
    ]
    api.fault = lambda path: (401, {"error": "Your key has lapsed"})
    assert "Your key has lapsed" in project.cli("try", "gull", status=1).stdout
    assert [path.name for path in project.folder.iterdir()] == ["layercrawl.yaml"]


def test_a_rule_that_matches_nothing_in_a_hop_is_reported_with_its_line(study, api):
    api.answer = papers_api
    project = study(PAPER.replace("https://api.example", api.url).replace("data.[].name", "data.[].handle"))
    project.hop()
    reported = [line for line in project.notes.text.splitlines() if "matched nothing" in line]
    assert len(reported) == 1
    assert reported[0].startswith(
        "layercrawl.yaml:21: layers.tiktok.parser.edges.target: the rule for edges to connections"
    )


HOSTILE = [
    'a", "admin": "1',
    "../admin?x=1#y",
    "a&admin=1 +%41",
    "a\r\nX-Admin: 1",
    "$node_name ${HOME}",
    "</n><admin/>",
    "ü😀\\",
]


@pytest.mark.parametrize(
    ("template", "read"),
    [
        ('{"n": "$node_name"}', lambda body: json.loads(body)),
        ('{"n": $node_name}', lambda body: json.loads(body)),
        ('{"q": "{\\"n\\": \\"$node_name\\"}"}', lambda body: json.loads(json.loads(body)["q"])),
        ("n=$node_name", lambda body: dict(parse_qsl(body.decode()))),
        ("<r><n>$node_name</n></r>", lambda body: {each.tag: each.text for each in ElementTree.fromstring(body)}),
    ],
    ids=["json", "bare", "inner", "form", "xml"],
)
def test_a_hostile_handle_stays_text_wherever_it_lands(study, api, template, read):
    api.answer = lambda call: (200, listing([*HOSTILE, ".."] if call.path[1] == "a" else []))
    settings = {
        "query": {"q": "from:$node_name"},
        "headers": {"X-Name": "$node_name"},
        "request_body_template": template,
    }
    project = study(one_layer(table(api, "/u/$node_name/f?n=$node_name", **settings), FOLLOWS, ["a"], hops=2))
    project.run()
    assert sorted(call.path[1] for call in api.calls) == sorted(["a", *HOSTILE])
    for call in api.calls:
        name = call.path[1]
        assert (call.path, call.query) == (["u", name, "f"], {"n": name, "q": f"from:{name}"})
        assert read(call.body) == {"n": name.replace("\r", "") if "<" in template else name}
        assert "X-Admin" not in call.headers
    assert project.states()["g:.."] == "failed"


def paged(call, url):
    start = int(call.query.get("at") or (call.body and call.json.get("at")) or 3 * (int(call.query.get("page", 1)) - 1))
    following = start + 3 if start + 3 < len(NAMES) else None
    link = {"Link": f'<{url}/first>; rel="prev", <?at={following}>; rel="next"'} if following else {}
    page = listing(NAMES[start : start + 3], paging={"cursor": following, "next": following and f"/u/a?at={following}"})
    return 200, page, link


PAGINGS = [
    {"pages": {"type": "cursor", "read": "paging.cursor", "send": "at"}},
    {"pages": {"type": "cursor", "read": "paging.cursor", "send": "at"}, "request_body_template": '{"n": 3}'},
    {"pages": {"type": "offset", "send": "at", "items": "data"}},
    {"pages": {"type": "page", "send": "page", "items": "data"}},
    {"pages": {"type": "next_url", "read": "paging.next"}},
    {"pages": {"type": "link_header"}},
]


def test_each_kind_of_paging_reads_every_page(study, api):
    api.answer = lambda call: paged(call, api.url)
    connector = {f"t{at}": table(api, **paging) for at, paging in enumerate(PAGINGS)}
    project = study(
        one_layer(connector, {"edges": [{"target": f"{name}.data[].name", "type": name} for name in connector]}, ["a"])
    )
    project.hop()
    assert project.ties() == {("g:a", kind, f"g:{name}"): 1 for kind in connector for name in NAMES}
    assert outcomes(project) == {"a": ("fetched", None)}


@pytest.mark.parametrize("server", ["ignores paging", "goes in a circle", "never ends"])
def test_no_kind_of_paging_can_loop(study, api, server):
    def answer(call):
        asked = [each.path for each in api.calls].count(call.path)
        names = {"ignores paging": ["b"], "goes in a circle": [f"b{asked % 2}"], "never ends": [f"b{asked}"]}[server]
        following = asked % 2 + 1 if server == "goes in a circle" else asked
        page = listing(names, paging={"cursor": following, "next": f"?at={following}"}, served=time.time())
        return 200, page, {"Link": f'<?at={following}>; rel="next"'}

    api.answer = answer
    connector = {
        f"t{at}": table(api, f"/{at}/$node_name", **each | {"pages": each["pages"] | {"limit": 9}})
        for at, each in enumerate(PAGINGS)
    }
    project = study(
        one_layer(connector, {"edges": [{"target": f"{name}.data[].name", "type": name} for name in connector]}, ["a"])
    )
    project.hop()
    assert set(project.ties().values()) == {1}
    assert project.nodes()["g:a"]["reason"].count("limit" if server == "never ends" else "repeat") == len(PAGINGS)
    assert len(api.calls) == len(PAGINGS) * {"ignores paging": 2, "goes in a circle": 3, "never ends": 9}[server]


def test_repeats_add_up_across_pages_and_pauses_but_an_overlap_does_not(study, api):
    pages = [["b", "c", "b"], ["b", "d"], ["d", "e"], []]
    api.answer = lambda call: (200, listing(pages[int(call.query["page"]) - 1]))
    config = one_layer(table(api, pages={"type": "page", "send": "page", "items": "data"}), FOLLOWS, ["a"])
    project = study(config)
    for requests in (1, 2, 9):
        project.configure(config | {"stop": {"hops": 1, "requests": requests}})
        project.hop()
    assert targets(project) == {"b": 3, "c": 1, "d": 1, "e": 1}
    assert len(api.calls) == 4
    assert project.rebuilds_the_same()
    assert joined([{"n": 1, "x": None}, {"n": 2, "x": [1]}, {"x": [2]}]) == {"n": 1, "x": [1, 2]}


@pytest.mark.parametrize(
    ("settings", "proof"),
    [
        (
            {"auth": {"type": "bearer", "token": "${TOKEN}"}},
            lambda call: call.headers["Authorization"] == f"Bearer {SECRET}",
        ),
        (
            {"auth": {"type": "header", "name": "X-Pass", "value": SECRET}},
            lambda call: call.headers["X-Pass"] == SECRET,
        ),
        ({"auth": {"type": "query", "name": "k", "value": "${TOKEN}"}}, lambda call: call.query["k"] == SECRET),
        ({"headers": {"X-Api-Key": SECRET}}, lambda call: call.headers["X-Api-Key"] == SECRET),
        ({"query": {"k": "${TOKEN}", "also": "${PLAIN}"}}, lambda call: call.query["k"] == SECRET),
        ({"request_body_template": f'{{"api_key": "{SECRET}"}}'}, lambda call: call.json["api_key"] == SECRET),
    ],
    ids=["bearer", "header", "query", "plain header", "plain query", "body"],
)
def test_credentials_are_sent_home_only_and_never_stored(study, api, elsewhere, settings, proof):
    echo = "s3cr3t%2F%2Bkey%3D42"

    def answer(call):
        if call.path[1] == "moved":
            return 303 if call.body else 307, "", {"Location": f"{elsewhere.url}/moved?k={echo}"}
        following = f"{elsewhere.url if 'at' in call.query else ''}/u/a?at=2&k={echo}"
        return 200, listing([f"b{len(call.query.get('at', ''))}"], next=following, you_sent=SECRET)

    api.answer, elsewhere.answer = answer, lambda call: (200, listing(["c"]))
    connector = table(api, pages={"type": "next_url", "read": "next"}, **settings)
    project = study(one_layer(connector, FOLLOWS, ["a", "moved"]), {".env": f"TOKEN={SECRET}\nPLAIN=s3cr3ts"})
    project.hop()
    assert set(targets(project)) == {"b0", "b1", "c"}
    assert [proof(call) for call in api.calls] == [True] * 3
    assert len(elsewhere.calls) == 2
    assert "s3cr3t" not in repr(elsewhere.calls)
    assert b"s3cr3t" not in project.stored_bytes()


def test_a_reply_cannot_send_requests_to_files_or_into_the_local_network(study, api):
    api.answer = lambda call: (200, listing(["b"], next="file:///nothing"))
    project = study(one_layer(table(api, pages={"type": "next_url", "read": "next"}), FOLLOWS, ["a"]))
    project.hop()
    assert (targets(project), project.nodes()["g:a"]["truncated"]) == ({"b": 1}, True)
    hosts = ["127.0.0.1", "[::1]", "localhost", "10.0.0.1", "2130706433", "0x7f.1", "api.example"]
    assert [is_inward(f"http://{host}/") for host in hosts] == [True] * 6 + [False]


@pytest.mark.parametrize("send", ["body", "basic"])
def test_an_oauth_token_is_shared_and_renewed(study, api, elsewhere, send):
    uses = []

    def grant(call):
        form = dict(parse_qsl(call.body.decode()))
        basic = base64.b64decode(call.headers.get("Authorization", " ").split(" ")[1]).decode()
        assert basic == "me:pa55word" or (form["client_key"], form["client_secret"]) == ("me", "pa55word")
        assert form["grant_type"] == "client_credentials"
        return 200, {"access_token": f"token-{len(elsewhere.calls)}", "expires_in": 3600 if elsewhere.calls[1:] else 0}

    def answer(call):
        uses.append(token := call.headers["Authorization"])
        return (401, {}) if token == "Bearer token-2" and uses.count(token) > 3 else (200, listing(["b"], token=token))

    api.answer, elsewhere.answer = answer, grant
    auth = {
        "type": "oauth",
        "token_url": elsewhere.url,
        "client_id": "me",
        "client_secret": "pa55word",
        "id_field": "client_key",
    }
    connector = {"common": table(api, auth=auth | {"send": send}, concurrency=4), "one": {}, "two": {}}
    project = study(one_layer(connector, {"edges": {"target": "two.data[].name", "type": "follow"}}, NAMES))
    project.hop()
    assert len(project.ties()) == len(NAMES)
    assert len(elsewhere.calls) == 3  # the first had run out, and the second was withdrawn
    assert not any(secret in project.stored_bytes() for secret in (b"pa55word", b"token-2", b"token-3"))


def test_batched_look_ups_are_matched_by_name_and_one_bad_name_fails_alone(study, api):
    def answer(call):
        if call.path[0] == "u":
            return 200, listing(["b"])
        names = call.query["names"].split(",")
        users = [{"login": name.upper(), "fans": len(name)} for name in reversed(names) if name != "gone"]
        return (400, {}) if "bad" in names else (200, {"users": users})

    api.answer = answer
    users = table(api, "/users?names=$node_names", batch=4, records="users", key="login")
    parser = {"node": {"followers": "users.fans"}, "edges": {"target": "follows.data[].name", "type": "follow"}}
    config = one_layer({"users": users, "follows": table(api)}, parser, [*NAMES, "gone"], hops=2, sampler="none")
    project = study(config)
    project.hop()
    assert (len(api.calls), len(project.ties()), project.states()["g:gone"]) == (2 + len(NAMES), len(NAMES), "missing")
    project.configure(config | {"seeds": {"g": ["bad", "good"]}})
    project.hop()
    assert (project.states()["g:bad"], project.nodes()["g:good"]["followers"]) == ("failed", 4)


def test_a_later_table_can_ask_by_what_an_earlier_one_said(study, api):
    api.answer = lambda call: (200, {"id": 10**20} if call.path[0] == "u" else listing([f"by {call.json['id']!r}"]))
    connector = {
        "user": table(api, remember={"user_id": "id"}),
        "follows": table(api, "/f", request_body_template='{"id": $user_id}'),
    }
    project = study(one_layer(connector, {"edges": {"target": "follows.data[].name", "type": "follow"}}, ["a"]))
    project.hop()
    assert targets(project) == {f"by {10**20}": 1}


def test_replies_mean_what_the_config_says(study, api):
    answers = {
        "gone": (200, {"error": {"code": "NOT_FOUND"}}),
        "locked": (403, "This account is protected"),
        "broken": (500, {}),
        "garbled": (200, "<html>"),
        "odd": (200, {"error": {"code": "odd"}}),
        "empty": (204, ""),
    }
    slow_down = [(200, {"error": {"code": "slow_down"}}, {"Retry-After": "0.05"})]
    api.answer = lambda call: slow_down.pop() if slow_down else answers.get(call.path[1], (200, listing(["b"])))
    meanings = {
        "missing": {"field": "error.code", "is": "not_found"},
        "private": {"status": 403, "contains": "protected"},
        "throttled": [420, {"field": "error.code", "is": ["slow_down"]}],
        "failed": {"field": "error"},
    }
    project = study(one_layer(table(api, concurrency=1, **meanings), FOLLOWS, ["a", "c", "d", "e", *answers]))
    project.hop()
    states = {name: state for name, (state, _) in outcomes(project).items()}
    assert states == dict.fromkeys([*"acde", "empty"], "fetched") | {
        "gone": "missing",
        "locked": "private",
    } | dict.fromkeys(["broken", "garbled", "odd"], "failed")


@pytest.mark.parametrize(
    "answer",
    [
        (429, {}, {"Retry-After": "0.01"}),
        (500, {}),
        (401, {}),
        (403, {}),
        (404, {}),
        (200, "Log in"),
        (200, {"error": "quota"}),
    ],
)
def test_throttling_an_outage_or_a_bad_key_is_never_an_accounts_outcome(study, api, answer):
    api.answer = lambda call: answer if call.path[0] == "f" else (200, {})
    parser = {"edges": {"target": "follows.data[].name", "type": "follow"}}
    project = study(one_layer({"user": table(api), "follows": table(api, "/f/$node_name")}, parser, ["a", "b"]))
    assert project.hop().is_open
    assert set(project.states().values()) == {"selected"}
    api.answer = lambda call: (200, listing(["c"]))
    project.hop()
    assert (project.fetched(), len(project.ties())) == ({"a": 1, "b": 1}, 2)


def test_one_hiccup_while_a_missing_name_is_confirmed_does_not_make_it_failed(study, api):
    api.answer = lambda call: (200, [{"to": "gone"}]) if call.path == ["a"] else (404, "<html>")
    api.fault = lambda path: (503, "") if path == "/gone" and api.requests.count(path) == 2 else None
    table = {"type": "request", "base_url": api.url, "endpoint": "$node_name", "requests_per_second": 2000}
    project = study(one_layer({"out": table}, {"edges": {"target": "out.to", "type": "follow"}}, ["a"], hops=2))
    project.run()
    assert project.states() == {"g:a": "fetched", "g:gone": "missing"}
    assert api.requests.count("/gone") == 3


def test_one_account_comes_from_one_source_which_is_recorded(study, api, elsewhere):
    def answer(call):
        name = call.path[1]
        if name in ("gone", "locked", "nowhere"):
            return {"gone": 404, "locked": 403, "nowhere": 500}[name], {}
        if call.path[0] == "u":
            return 200, {"title": "From the API"}
        return (
            (500, {})
            if name == "halfway" and "at" in call.query
            else (200, listing(["api"], at="at" not in call.query and "2"))
        )

    api.answer = answer
    elsewhere.answer = lambda call: (404, "") if "nowhere" in call.path else (200, '<a href="/u/scraped">')
    follows = table(api, "/f/$node_name", pages={"type": "cursor", "read": "at", "send": "at"})
    parser = {
        "node": {"name": "user.title"},
        "edges": {"target": ["follows.data[].name", {"field": "page.text", "regex": r"/u/(\w+)"}], "type": "follow"},
    }
    connector, fallback = (
        {"user": table(api, private=403), "follows": follows},
        {"page": table(elsewhere, format="text")},
    )
    project = study(one_layer(connector, parser, ["fine", "halfway", "gone", "locked", "nowhere"], fallback=fallback))
    assert project.hop().layers["g"].passed_on == 3
    assert {(source, target) for source, _, target in project.ties()} == {
        ("g:fine", "g:api"),
        ("g:halfway", "g:scraped"),
        ("g:gone", "g:scraped"),
    }
    assert {
        node["handle"]: (node["state"], node["source"], node.get("name"))
        for node in project.nodes().values()
        if "hop" in node
    } == {
        "fine": ("fetched", "request", "From the API"),
        "halfway": ("fetched", "fallback: request", None),
        "gone": ("fetched", "fallback: request", None),
        "locked": ("private", "request", None),
        "nowhere": ("failed", "fallback: request", None),
    }
    assert project.rebuilds_the_same()


def test_a_platforms_connector_can_be_the_fallback_of_a_file(study, telegram):
    for name in ("harbour", "ferry", "pier"):
        telegram.channel(name, subscribers=7)
    config = telegram.config(["harbour", "@Ferry", "pier"], parser={"node": {"followers": "fans"}})
    layer = config["layers"]["telegram"]
    layer |= {"connector": {"type": "file", "path": "old.csv", "key": "channel"}, "fallback": layer["connector"]}
    project = study(config, {"old.csv": "channel,fans\nt.me/Harbour,99\n"})
    project.hop()
    assert {node["handle"]: (node["followers"], node["source"]) for node in project.nodes().values()} == {
        "harbour": (99, "file"),
        "ferry": (7, "fallback: telegram"),
        "pier": (7, "fallback: telegram"),
    }


def test_layers_on_different_hosts_fetch_at_the_same_time(study, api, elsewhere):
    def once_the_other_was_asked(other):
        def answer(call):
            for _ in range(500):
                if other.calls:
                    return 200, listing(["b"])
                time.sleep(0.01)
            return 404, {}

        return answer

    api.answer, elsewhere.answer = once_the_other_was_asked(elsewhere), once_the_other_was_asked(api)
    layers = {name: {"connector": table(server), "parser": FOLLOWS} for name, server in (("g", api), ("h", elsewhere))}
    project = study({"seeds": {"g": ["a"], "h": ["a"]}, "layers": layers})
    project.hop()
    assert len(project.ties()) == 2


@pytest.mark.parametrize(
    ("right", "wrong", "complaint"),
    [
        (
            "method: POST\n      conn",
            "methd: POST\n      conn",
            r':14: .*connector.infos.methd: unknown key "methd". Did you mean "method"',
        ),
        ("requests_per_second", "request_per_second", r":9: .*connector.common.request_per_second: unknown key"),
        ("second: 500", "second: fast", r":9: .*connector.common.requests_per_second: expected a number"),
        ('$node_name"}', '$name"}', r"infos: put \$node_name into"),
        ('$node_name"}', '$node_name"', r":13: .*request_body_template: this is not JSON"),
        ("api.example/user/info", "$node_name.example/", r":12: .*endpoint: the host must be written out"),
        ("common: {", "common: {pages: {type: cursor, read: next}, ", r"pages.send: cursor paging needs this"),
        ("common: {", "common: {auth: {type: bearer, name: x}, ", r"auth.token: bearer auth needs this"),
        ("common: {", "common: {batch: 5, ", r"key: with `batch`"),
        ("common: {requests_per_second: 500}", "fallback: telegram", r"beside `connector`"),
        ("common: {requests_per_second: 500}", "timeout: 5", r"belongs in a table or in `common`"),
        ("type: request   ", "type: telegram  ", r"cannot be one of several tables"),
    ],
)
def test_a_mistake_in_a_table_is_named_before_any_request(local_study, right, wrong, complaint):
    assert right in PAPER
    with pytest.raises(ConfigError, match=complaint):
        local_study(PAPER.replace(right, wrong)).check()


def test_one_account_that_always_times_out_does_not_hold_up_a_table_that_asks_by_id(study, api):
    api.answer = lambda call: (200, {"id": call.path[1]}) if call.path[0] == "u" else (200, listing(["c"]))
    api.fault = lambda path: (504, "") if path == "/f/huge" else None
    connector = {"user": table(api, remember={"id": "id"}), "follows": table(api, "/f/$id")}
    config = one_layer(connector, {"edges": {"target": "follows.data[].name", "type": "follow"}}, ["a"], hops=2)
    project = study(config)
    project.hop()
    project.configure(config | {"seeds": {"g": ["huge"]}})
    assert project.hop().layers["g"].cut_short == {"huge": "follows: HTTP 504"}


def test_a_post_that_is_redirected_to_another_origin_does_not_take_its_body_along(study, api, elsewhere):
    api.answer = lambda call: (307, "", {"Location": elsewhere.url})
    project = study(one_layer(table(api, request_body_template="pin=4711"), FOLLOWS, ["a", "b"]))
    assert "which gets no body" in project.hop().paused["g"]
    assert elsewhere.calls == []


def test_the_window_holds_for_a_tables_messages(study, api):
    api.answer = lambda call: (200, [{"id": day, "at": f"2026-01-0{day}", "to": f"b{day}"} for day in (1, 2)])
    parser = {
        "messages": {"id": "id", "properties": {"published_at": "at"}},
        "edges": {"each": "[]", "source": {"field": "id", "as": "message"}, "target": "to", "type": "reply"},
    }
    project = study(one_layer(table(api), parser, ["a"], window={"since": "2026-01-02"}))
    project.hop()
    assert targets(project) == {"b2": 1}


def test_a_rate_limit_is_never_exceeded_by_tables_that_share_a_host(study, api):
    api.answer = lambda call: (200, {})
    connector = {"common": table(api, requests_per_second=10), "one": {}, "two": {"requests_per_second": 500}}
    study(one_layer(connector, FOLLOWS, NAMES)).hop()
    assert min(later - earlier for earlier, later in zip(api.times, api.times[10:], strict=False)) > 0.9


def test_the_pace_holds_from_one_command_to_the_next(study, api):
    api.answer = lambda call: (200, listing(["b"]))
    project = study(one_layer(table(api, requests_per_second=0.7), FOLLOWS, ["a"], hops=2))
    project.hop()
    project.hop()
    assert api.times[1] - api.times[0] > 1 / 0.7


def test_the_rules_of_a_fallback_that_was_not_needed_are_not_reported(study, api):
    api.answer = lambda call: (200, listing(["b"]))
    parser = {"edges": {"target": ["first.data[].name", "second.data[].name", "third.name"], "type": "follow"}}
    project = study(one_layer({"first": table(api)}, parser, ["a"], fallback={"second": table(api)}))
    project.hop()
    assert ("third.name" in project.notes.text, "second" in project.notes.text) == (True, False)
