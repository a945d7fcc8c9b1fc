"""Promises that hold for any input, tried on generated ones. None of them needs Neo4j."""

import copy
import csv
import json
import re
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path
from tempfile import gettempdir
from urllib.parse import quote, unquote, urlsplit

import networkx as nx
import openpyxl
import pyarrow.parquet as pq
import pytest
import yaml
from hypothesis import HealthCheck, assume, example, given, settings
from hypothesis import strategies as st
from hypothesis.configuration import set_hypothesis_home_dir

from layercrawl import ConfigError
from layercrawl.config.loader import load_config
from layercrawl.config.models import Config
from layercrawl.export.exporting import NETWORKS, TABLES
from layercrawl.export.extract import Network
from layercrawl.export.sheets import Sheet
from layercrawl.files import Replacements
from layercrawl.links import web
from layercrawl.links.recognising import PLATFORMS, destination, urls_in
from layercrawl.naming import Naming
from layercrawl.parsing.parser import Parser
from layercrawl.parsing.rows import FOLLOWING, Batch, Record
from layercrawl.parsing.rules import Rules

ROOT = Path(__file__).parent.parent
set_hypothesis_home_dir(Path(gettempdir()) / "layercrawl-hypothesis")  # its caches stay out of the repository


def tried(times):
    return settings(
        max_examples=times, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
    )


def joined(*pieces, least=0, most=6):
    return st.lists(st.one_of(*pieces), min_size=least, max_size=most).map("".join)


def nested(leaves, keys):
    return st.recursive(
        leaves, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=4), max_leaves=8
    )


def places(value, place=()):
    inner = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, item in inner:
        yield (*place, key)
        yield from places(item, (*place, key))


def holder(value, place):
    for key in place[:-1]:
        value = value[key]
    return value


@st.composite
def mutated(draw, originals, values, keys):
    """One of the originals, with a value replaced, removed or added."""
    changed = copy.deepcopy(draw(st.sampled_from(originals)))
    place = draw(st.sampled_from(list(places(changed))))
    parent, how = holder(changed, place), draw(st.sampled_from(["replace", "replace", "add", "remove"]))
    if how == "remove":
        del parent[place[-1]]
    else:
        parent[draw(keys) if how == "add" and isinstance(parent, dict) else place[-1]] = draw(values)
    return changed


AWKWARD = [
    *"'\"`\\\0\x01\x1b\x7f\x85\t\n\r ,;=+-@#%&<>\u2028\ufeff\uffff😀",
    *("\r\n", "\\u0001", "\\n", "]]>", "&amp;", "%2C", "$rows", "${HOME}", "_x000D_", "NA", "'}) DETACH DELETE n //"),
]
TEXT = joined(st.sampled_from(AWKWARD), st.text(min_size=1, max_size=4), least=1)
HALF_CHARACTERS = st.sampled_from(["\ud83d", "\udc00"])

# URLs

LISTED = [line.split("\t")[0] for line in (ROOT / "tests/data/url-cases.tsv").read_text("utf-8").splitlines()[1:]]
HOSTS = sorted(host.replace("*", "a") for platform in PLATFORMS.values() for host in platform.hosts)
WORDS = sorted({word for url in LISTED for word in re.split(r"[/?&#]", url)[3:] if word})
PIECES = st.sampled_from(WORDS) | st.sampled_from([*"//?&=#:.[]²İß", "%2F", "%25", "%00", "%ff", "amp"]) | TEXT
URLS = st.one_of(
    st.builds("{}{}".format, st.sampled_from(LISTED), joined(PIECES, most=2)),
    st.builds("{}/{}".format, st.sampled_from([*HOSTS, "example.org"]), st.lists(PIECES, max_size=4).map("/".join)),
    joined(PIECES, HALF_CHARACTERS),
)
SEGMENTS = st.sampled_from(
    ["news", "2026", "Größe", "a%20b", "a.html", "amp", "a%2Fb", "a%3Fb", "a%23b", "100%25", "%2541", "%FC", "%0A"]
)
PAGES = st.builds(
    "{}/{}{}".format,
    st.sampled_from(["example.org", "news.example.org", "m.example.org", "bücher.example", "example.org:8080"]),
    st.lists(SEGMENTS, max_size=3).map("/".join),
    st.sampled_from(["", "?id=7", "?b=2&a=1", "?q=a+b%26c", "?empty="]),
)
ON_PLATFORMS = [
    url.removeprefix("https://").removeprefix("www.")
    for url in LISTED
    if url.startswith("https://") and destination(url).kind in ("account", "message")
]
WITH_WEB = Naming({"web": "web"})


@tried(300)
@given(URLS)
@example("example.org/?\ud83d")
def test_any_text_is_read_as_a_link_that_names_what_its_kind_says(text):
    for url in (text, *urls_in(text)):
        link = WITH_WEB.link(url)
        assert bool(link.message) == (link.kind == "message")
        assert link.account or link.kind != "account"


@tried(100)
@given(URLS)
def test_a_linked_accounts_id_is_its_own_id(url):
    link = WITH_WEB.link(url)
    assume(link.account)
    assert WITH_WEB.account_id(link.platform, link.account) == link.account


@tried(200)
@given(PAGES)
def test_a_pages_address_is_its_own_address(url):
    once = web.page(url)
    assert once
    assert web.page(once) == once


@tried(50)
@given(st.sampled_from(["x", "?q="]), st.lists(st.binary(max_size=2), min_size=2, max_size=2, unique=True))
@example("x", [b"\xfc", b"\xf6"])
@example("?q=", [b"\xfc", b"\xf6"])
def test_different_addresses_are_different_pages(start, endings):
    one, other = (web.page(f"example.org/{start}{quote(ending, '')}") for ending in endings)
    assert one != other


@tried(200)
@given(
    st.sampled_from(ON_PLATFORMS) | PAGES,
    st.sampled_from(["", "http://", "https://", "HTTPS://"]),
    st.sampled_from(["", "www.", "WWW."]),
    st.lists(st.sampled_from(["utm_source=news", "UTM_Medium=a%20b", "fbclid=IwAR0", "gclid=1", "igsh=x"]), max_size=2),
)
def test_scheme_www_and_tracking_do_not_change_a_key(url, scheme, www, tracking):
    parts = urlsplit(f"//{url}")
    spelt = parts._replace(query="&".join(filter(None, [parts.query, *tracking]))).geturl().removeprefix("//")
    plain, other = (WITH_WEB.linked(WITH_WEB.link(each)) for each in (f"https://{url}", f"{scheme}{www}{spelt}"))
    assert plain
    assert other == plain


# The config

VALID = [
    yaml.safe_load(re.sub(r"\$\{(?!node_name)\w+\}", "secret", text))
    for page in sorted(ROOT.glob("docs/*.md"))
    for text in re.findall(r"```yaml\n(.*?)```", page.read_text("utf-8"), re.S)
]
KEYS = st.sampled_from(sorted({str(place[-1]) for config in VALID for place in places(config)} | {"<<", "layer"}))
EXTREMES = [
    *(
        "",
        "9" * 400,
        "9" * 5000,
        "9" * 400 + "g",
        "1e999",
        "nan",
        "-1",
        "0",
        "9999-12-31",
        "0001-01-01T00:00+23:00",
        "(" * 2000,
    ),
    *(
        "(",
        "a{99999999999}",
        "(?P<1>)",
        "(?au)",
        "a[",
        "a[::0]",
        "f(a)",
        "`",
        "${UNSET}",
        "$node_name",
        "{",
    ),
    *("http://[", "http://a:b", "neo4j://a:99999", "\0", "~nobody/x"),
]
SCALARS = st.one_of(st.sampled_from(EXTREMES), KEYS, TEXT, st.none(), st.booleans(), st.integers(), st.floats())
SETTINGS = SCALARS | nested(SCALARS | st.dates() | st.binary(max_size=3), KEYS | TEXT | st.integers() | st.none())


def assert_config_or_complaint(folder, text):
    (folder / "layercrawl.yaml").write_bytes(text.encode())
    try:
        config, _ = load_config(folder)
    except ConfigError as error:
        assert re.match(r"layercrawl\.yaml:\d+: .", str(error))
    else:
        assert isinstance(config, Config)


@tried(300)
@given(written=mutated(VALID, SETTINGS, KEYS) | SETTINGS)
@example(written={"window": {"since": "0001-01-01T00:00+23:00"}})
@example(written={"layers": {"g": {"parser": {"node": {"note": {"field": "(" * 2000, "regex": "(" * 2000}}}}}})
def test_any_structure_is_a_config_or_an_error_with_a_line(tmp_path, written):
    assert_config_or_complaint(tmp_path, yaml.safe_dump(written, sort_keys=False))


@tried(150)
@given(
    text=joined(KEYS, TEXT, st.sampled_from([": ", "\n  ", "- ", "&a ", "*a", "!!set ", '"\\U', "f" * 8, *"[]{}?|"]))
)
@example(text='name: "\\Uffffffff"')
@example(text='name: "\\U00110000"')
@example(text="name: !!null [a]")
@example(text="[\x85")
@example(text="a: &a [*a]")
def test_any_text_is_a_config_or_an_error_with_a_line(tmp_path, text):
    assert_config_or_complaint(tmp_path, text)


# Rules

FIELDS = st.sampled_from(["a", "b", "rows"])
ODD_VALUES = [10**400, 2**63, "0001-01-01T00:00+23:00", "9" * 11, "1,5", "t.me/harbour/7", "x" * 600, "telegram"]
ATOMS = st.one_of(
    st.none(), st.booleans(), st.integers(), st.floats(), st.sampled_from(ODD_VALUES), TEXT, HALF_CHARACTERS
)
VALUES = ATOMS | nested(ATOMS, FIELDS)
RECORDS = st.fixed_dictionaries(dict.fromkeys(["a", "b"], VALUES) | {"rows": st.lists(VALUES, max_size=3)}) | VALUES
PATHS = st.sampled_from(
    [
        *("a", "b", "a.b", "rows[]", "rows[].a", "rows.a", "rows[0]", "@", "[a, b]", "rows[?a > b]", "rows[?@ > `1`]"),
        *("length(a)", "to_number(a)", "ceil(a)", "sum(rows)", "contains(a, b)", "max_by(rows, &a)", "rows[::0]"),
    ]
)
PICKS = {"field": PATHS}, {"regex": st.just(r"\w+")}
VALUE_RULES = st.fixed_dictionaries(
    PICKS[0], optional=PICKS[1] | {"as": st.sampled_from(["text", "integer", "number", "boolean", "time"])}
)
PROPERTIES = st.dictionaries(
    st.sampled_from(["note", "followers", "language", "published_at"]), VALUE_RULES, max_size=2
)
ENDS = st.fixed_dictionaries(
    PICKS[0], optional=PICKS[1] | {"as": st.sampled_from(["message", "url"]), "layer_field": PATHS, "author": PATHS}
)
SHARED = {"each": PATHS, "properties": PROPERTIES}
RULES = st.one_of(
    st.fixed_dictionaries({"node": PROPERTIES}),
    st.fixed_dictionaries(
        {"identity": st.fixed_dictionaries({"id": PATHS}, optional={"main": PATHS, "aliases": PATHS})}
    ),
    st.fixed_dictionaries({"accounts": st.fixed_dictionaries({"id": ENDS}, optional=SHARED)}),
    st.fixed_dictionaries({"messages": st.fixed_dictionaries({"id": PATHS}, optional=SHARED | {"urls": PATHS})}),
    st.fixed_dictionaries(
        {
            "edges": st.fixed_dictionaries(
                {"target": ENDS, "type": st.just("follow") | st.fixed_dictionaries(PICKS[0])},
                optional=SHARED | {"source": ENDS, "weight": PATHS},
            )
        }
    ),
)


def parsed(rules, data):
    batch, parser = Batch(hop=1), Parser("g", [Rules.model_validate(rules)], WITH_WEB, Counter())
    parser.parse(Record("own", data), 1, datetime(2026, 1, 1, tzinfo=UTC), batch)
    return batch


def is_storable(value):
    if isinstance(value, list):
        return all(isinstance(each, str) and is_storable(each) for each in value)
    if isinstance(value, str):
        return not re.search("[\ud800-\udfff]", value)
    return abs(value) < 2**63 if type(value) is int else isinstance(value, bool | float | datetime)


@tried(300)
@given(RULES, RECORDS)
@example({"node": {"note": "rows[?@ > `1`]"}}, {"rows": ["text"]})
@example({"node": {"note": "ceil(a)"}}, {"a": float("inf")})
def test_any_record_parses_the_same_twice_into_what_neo4j_can_store(rules, data):
    def outcome():
        try:
            return parsed(rules, data)
        except ConfigError as error:
            return str(error)

    before, first = json.dumps(data), outcome()
    assert outcome() == first
    assert json.dumps(data) == before
    if isinstance(first, str):
        assert "rule for" in first
        return
    stored = [*first.accounts, *first.hearsay, *first.messages]
    for props in (*first.accounts.values(), *first.hearsay.values(), *(row.facts for row in first.messages.values())):
        stored += props.values()
    for edges in first.edges.values():
        for key, (weight, _, props) in edges.items():
            stored += [*key, weight, *(props or {}).values()]
    assert [value for value in stored if not is_storable(value)] == []


@tried(100)
@given(TEXT)
def test_any_text_stays_that_text(text):
    edge = {"target": "a", "type": {"field": "a"}, "properties": {"note": "a"}}
    batch = parsed({"node": {"name": "a", "tags": "rows"}, "edges": edge}, {"a": text, "rows": [text]})
    assert batch.accounts == {"g:own": {"name": text, "tags": [text], "page": 1}}
    # Of an edge, only its shape enters a statement's text.
    assert batch.edges == {FOLLOWING: {("g:own", f"g:{text}", text): (1, 1, {"note": text})}}


# Exports

ROWS = st.dictionaries(TEXT.map("g:{}".format), TEXT, min_size=1, max_size=4)
FORBIDDEN_IN_XML = r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]"


def spelt_out(text):
    return re.sub(FORBIDDEN_IN_XML, lambda found: f"\\u{ord(found[0]):04x}", text)


def restored(text):
    return re.sub(r"\\u([0-9a-f]{4})", lambda found: chr(int(found[1], 16)), text)


def in_csv(text):
    return "'" * (text[0] in "=+-@\t\r") + spelt_out(text)


def csv_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, strict=True))


def node_sheet(rows):
    chunk = {"key": [*rows], "label": [*rows.values()], "layer": ["g"] * len(rows), "name": [*rows.values()]}
    return Sheet(dict.fromkeys(chunk, "string"), [chunk])


def network_file(rows, path):
    """Each node has an edge to the first."""
    chunk = {"source": [*rows], "target": [next(iter(rows))] * len(rows), "kind": ["follow"] * len(rows)}
    edges = Sheet(dict.fromkeys(chunk, "string") | {"weight": "double"}, [chunk | {"weight": [1] * len(rows)}])
    with Replacements() as written:
        NETWORKS[path.suffix](Network(node_sheet(rows), edges, is_directed=True), path, written)
    return path


def table_file(rows, path):
    with Replacements() as written:
        TABLES[path.suffix](node_sheet(rows), path, written)
    return path


def star(rows):
    return sorted((key, next(iter(rows))) for key in rows)


@pytest.mark.parametrize(("suffix", "read"), [("graphml", nx.read_graphml), ("gexf", nx.read_gexf)])
@tried(60)
@given(rows=ROWS)
def test_any_text_comes_back_from_xml(tmp_path, suffix, read, rows):
    network = read(network_file(rows, tmp_path / f"out.{suffix}"))
    assert [(restored(key), data["name"], data["label"]) for key, data in network.nodes(data=True)] == [
        (key, spelt_out(text), spelt_out(text)) for key, text in rows.items()
    ]
    assert sorted(tuple(map(restored, edge)) for edge in network.edges()) == star(rows)


@tried(60)
@given(rows=ROWS)
def test_any_text_comes_back_from_csv(tmp_path, rows):
    def backslashes(text):
        return text.replace("\\u005c", "\\")

    table = csv_rows(table_file(rows, tmp_path / "table.csv"))
    assert [(restored(row["key"]), row["name"]) for row in table] == [(key, in_csv(text)) for key, text in rows.items()]
    network_file(rows, tmp_path / "out.csv")
    nodes, edges = (csv_rows(tmp_path / f"out.{part}.csv") for part in ("nodes", "edges"))
    assert [(restored(row["Id"]), backslashes(row["name"])) for row in nodes] == [
        (key, backslashes(in_csv(text))) for key, text in rows.items()
    ]
    assert sorted((restored(row["Source"]), restored(row["Target"])) for row in edges) == star(rows)


@tried(30)
@given(rows=ROWS)
@example(rows={"g:a\x01": "=1+1", "g:a\\u0001": "a\r\nb", "g:\r": "\r", "g:\n": " "})
def test_any_text_comes_back_from_excel_and_is_no_formula(tmp_path, rows):
    _, *lines = openpyxl.load_workbook(table_file(rows, tmp_path / "table.xlsx"))["Data"].iter_rows()
    assert {cell.data_type for line in lines for cell in line} == {"s"}
    assert [(restored(line[0].value), line[3].value) for line in lines] == [
        (key, re.sub(r"\r\n?", "\n", spelt_out(text))) for key, text in rows.items()
    ]


@tried(30)
@given(rows=ROWS)
def test_any_text_comes_back_from_parquet_unchanged(tmp_path, rows):
    table = pq.read_table(table_file(rows, tmp_path / "table.parquet")).to_pydict()
    assert dict(zip(table["key"], table["name"], strict=True)) == rows


@tried(40)
@given(rows=ROWS)
def test_any_id_comes_back_from_multinets_format(tmp_path, rows):
    import uunet.multinet as ml

    edges = ml.edges(ml.read(str(network_file(rows, tmp_path / "out.mpx"))))
    assert sorted(zip(map(unquote, edges["from_actor"]), map(unquote, edges["to_actor"]), strict=True)) == star(rows)
