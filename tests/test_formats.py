"""Each format, read back by the programs that researchers use."""

import csv
import errno
import io
import json
import re
import shutil
from collections import defaultdict
from pathlib import Path
from urllib.parse import unquote, unquote_plus

import networkx as nx
import openpyxl
import pandas as pd
import pytest
from known_world import FERRY, HARBOUR, OTHER, STUDIO, TIES
from programs import needs, output
from studies import edge_list, one_layer

from layercrawl import ConfigError
from layercrawl.export import spreadsheets
from layercrawl.export.sheets import legible, legible_id
from layercrawl.files import Replacements
from layercrawl.graph.reader import Reader

FORMATS = ["graphml", "gexf", "csv", "parquet", "mpx"]
LEVELS = [
    {"level": "accounts"},
    {"level": "messages"},
    {"level": "actors"},
    {"shared": "urls"},
    {"rejected": True},
    {"kind": "follow"},
]
ODD_IDS = ["a\x01", "a\x02", "a\\u0001", 'q"<&>', "two\nlines", "ü 😀", "ü😀", "a,b", "end\\", "%2C", "0123", "1" * 19]
ODD_TEXTS = ["=1+1", "@SUM(A1)", "]]><x>&amp;\x00\x1b", 'half \ud83d "emoji"\r\n#EDGES', "back\\", " ", "NA"]


def read_back(path):
    """Node ids, and each edge's source, target and weight."""
    if path.suffix == ".mpx":
        import uunet.multinet as ml

        network = ml.read(str(path))
        edges = ml.edges(network, attributes=ml.num_edges(network) > 0)
        ends = (map(unquote, edges[name]) for name in ("from_actor", "to_actor"))
        return list(map(unquote, ml.actors(network)["actor"])), list(zip(*ends, edges.get("weight", ()), strict=True))
    if path.suffix in (".graphml", ".gexf"):
        network = (nx.read_graphml if path.suffix == ".graphml" else nx.read_gexf)(path)
        return list(network), list(network.edges(data="weight"))
    read = pd.read_csv if path.suffix == ".csv" else pd.read_parquet
    nodes, edges = (
        read(path.with_suffix(f".{part}{path.suffix}")).rename(columns=str.lower) for part in ("nodes", "edges")
    )
    network = nx.from_pandas_edgelist(edges, edge_attr="weight", create_using=nx.MultiDiGraph)
    return list(nodes.iloc[:, 0]), list(network.edges(data="weight"))


def spelling(extension):
    if extension == "csv":
        return lambda key: re.sub(r"\\$", r"\\u005c", legible_id(key))
    return str if extension in ("parquet", "mpx") else legible_id


def assert_same(found, network, spelt=lambda key: key):
    def normal(edges):
        return sorted(edge if network.is_directed() else (*sorted(edge[:2]), edge[2]) for edge in edges)

    assert sorted(found[0]) == sorted(map(spelt, network))
    assert normal(found[1]) == normal(
        (spelt(one), spelt(other), weight) for one, other, weight in network.edges(data="weight")
    )


@pytest.fixture
def odd(study):
    """Odd ids and texts; and properties of mixed types, or named as the formats' own columns are."""
    rows = [
        {
            "who": who,
            "to": "hub",
            "kind": f"k,{at % 2} ü",
            "text": text,
            "mixed": [1, "x", True][at % 3],
            "size": 10**17 + at,
        }
        for at, (who, text) in enumerate(zip(ODD_IDS, ODD_TEXTS * 2, strict=False))
    ]
    rows += [rows[0] | {"kind": "other"}]
    node = {"name": "rows.text", "followers": "rows.size"}
    node |= dict.fromkeys(["mixed", "Mixed", "id", "label", "Label", "timeset", "Weight", "node_type"], "rows.mixed")
    rules = {"node": node, "edges": {"each": "rows", "target": "to", "type": {"field": "kind"}}}
    tables = {"rows": {"type": "file", "path": "rows.json", "key": "who"}}
    project = study(one_layer(tables, rules, ODD_IDS), {"rows.json": json.dumps(rows)})
    project.run()
    assert set(project.fetched()) == set(ODD_IDS)
    return project


@pytest.fixture(scope="module")
def gephi(tmp_path_factory):
    maven, java = needs("mvn"), Path(needs("javac")).with_name("java")
    sources, folder = Path(__file__).with_name("gephi"), tmp_path_factory.mktemp("gephi")
    output(maven, "-q", "-B", "-f", shutil.copy(sources / "pom.xml", folder), "dependency:copy-dependencies")
    flags = ["-Djava.awt.headless=true", f"-Djava.util.prefs.userRoot={folder}", "-cp", folder / "target/dependency/*"]

    def read(exports):
        """For each export, the rows that ReadGraph prints, by their first word."""
        names = ["+".join(Path(shutil.copy(file, folder)).name for file in each.files) for each in exports]
        found = {name: defaultdict(list) for name in names}
        for line in output(java, *flags, sources / "ReadGraph.java", *names, cwd=folder).splitlines():
            name, what, *values = map(unquote_plus, line.split("\t")[:-1])
            found[name][what].append(values)
        return list(found.values())

    return read


@pytest.mark.parametrize("extension", FORMATS)
def test_each_level_reads_back_whole_and_is_the_same_after_a_rebuild(known, extension):
    path = known.folder / f"n.{extension}"
    for options in LEVELS:
        exported = known.export(path, **options)
        assert_same(found := read_back(path), known.to_networkx(**options))
        assert (exported.nodes, exported.edges) == tuple(map(len, found))
    before = [file.read_bytes() for file in (*exported.files, exported.record)]
    known.rebuild()
    assert [file.read_bytes() for file in (*known.export(path, **options).files, exported.record)] == before


def test_odd_ids_and_texts_break_no_format(odd):
    network = odd.to_networkx()
    assert (len(network), network.size()) == (len(ODD_IDS) + 1, len(ODD_IDS) + 1)
    for extension in FORMATS:
        odd.export(path := odd.folder / f"n.{extension}")
        assert_same(read_back(path), network, spelling(extension))
    for read in (nx.read_graphml(odd.folder / "n.graphml"), nx.read_gexf(odd.folder / "n.gexf")):
        node = read.nodes["g:a\\u005cu0001"]
        assert (node["name"], node["followers"]) == ("]]><x>&amp;\\u0000\\u001b", 10**17 + 2)
        assert (node["mixed"], node["Mixed"], node["stored_label"]) == ("true",) * 3
    cells = [cell for row in csv.reader(io.StringIO((odd.folder / "n.nodes.csv").read_text("utf-8"))) for cell in row]
    assert "'=1+1" in cells and not any(cell.startswith(("=", "@")) for cell in cells)


def test_a_project_with_nothing_in_it_exports(study):
    project = study(edge_list(["a"]), {"edges.csv": "source,target\nb,c\n"})
    for nodes in ([], ["g:a"]):
        for extension in FORMATS:
            project.export(path := project.folder / f"n.{extension}")
            assert read_back(path) == (nodes, [])
        assert len(project.messages()) == len(project.edges()) == 0
        project.hop()


def test_gephi_keeps_every_node_edge_and_kind(known, gephi):
    cases = [(extension, options) for extension in ("graphml", "gexf", "csv") for options in LEVELS]
    exports = [
        known.export(known.folder / f"n{at}.{extension}", **options) for at, (extension, options) in enumerate(cases)
    ]
    for (extension, options), found in zip(cases, gephi(exports), strict=True):
        network = known.to_networkx(**options)
        assert [issue for issue in found["issue"] if issue[0] != "INFO"] == [], (extension, options)
        assert_same(
            ([node[0] for node in found["node"]], [(*edge[:2], float(edge[2])) for edge in found["edge"]]), network
        )
        assert {edge[3] for edge in found["edge"]} == {str(network.is_directed()).lower()}
        assert sorted(found["node"]) == sorted(
            [key, data["label"], str(data.get("followers", "null"))] for key, data in network.nodes(data=True)
        )
        if (extension, options) == ("gexf", LEVELS[0]):
            assert [HARBOUR, FERRY, "2.0", "true", "2"] in found["edge"]  # two forwards, on two days


def test_gephi_reads_odd_ids_and_texts(odd, gephi):
    network = odd.to_networkx()
    exports = {extension: odd.export(odd.folder / f"odd.{extension}") for extension in ("graphml", "gexf", "csv")}
    for extension, found in zip(exports, gephi(exports.values()), strict=True):
        assert [issue for issue in found["issue"] if issue[0] != "INFO"] == []
        edges = [(*edge[:2], float(edge[2])) for edge in found["edge"]]
        assert_same(([node[0] for node in found["node"]], edges), network, spelling(extension))


def test_gexf_has_the_days_of_ties_and_messages(known):
    network = nx.read_gexf(known.export(known.folder / "n.gexf").path)
    spells = {(one, data["kind"], other): data.get("spells") for one, other, data in network.edges(data=True)}
    assert spells[HARBOUR, "forward", FERRY] == [("2026-01-03", "2026-01-03"), ("2026-01-10", "2026-01-10")]
    assert (spells.keys(), spells[STUDIO, "follow", OTHER]) == (TIES.keys(), None)
    network = nx.read_gexf(known.export(known.folder / "n.gexf", level="messages").path)
    assert network.nodes[f"{FERRY}/4"]["start"] == network.edges[f"{FERRY}/4", f"{HARBOUR}/1"]["start"] == "2026-01-04"


def test_multinet_has_a_layer_for_each_kind(known):
    import uunet.multinet as ml

    network = ml.read(str(known.export(known.folder / "n.mpx").path))
    assert {"telegram.forward", "telegram.mention", "telegram>youtube.link", "youtube.follow"} < set(ml.layers(network))
    actors = pd.DataFrame(ml.actors(network, attributes=True)).set_index("actor")
    assert actors.loc[HARBOUR, ["followers", "party"]].tolist() == [1000, "Green"]


def test_excel_tables_keep_ids_and_formulas_as_text(odd, monkeypatch):
    book = openpyxl.load_workbook(odd.export(odd.folder / "a.xlsx", table="accounts").path)
    header, *rows = book["Data"].iter_rows()
    columns = {name.value: [row[at] for row in rows if row[at].value] for at, name in enumerate(header)}
    assert {"0123", "1" * 19} < {cell.value for cell in columns["handle"]}
    assert {"=1+1", "@SUM(A1)", legible(ODD_TEXTS[2])} < {cell.value for cell in columns["name"]}
    assert {cell.data_type for name in ("handle", "name", "followers") for cell in columns[name]} == {"s"}
    assert [row[0] for row in book["Codebook"].values][1:] == list(columns)
    monkeypatch.setattr(spreadsheets, "EXCEL_ROWS", 5)
    with pytest.raises(ConfigError, match="holds 5 rows, not 13"):
        odd.export(odd.folder / "b.xlsx", table="accounts")


def test_r_reads_ids_as_text_by_the_manuals_recipe(study):
    project = study(edge_list(["0123"]), {"edges.csv": f"source,target\n0123,{'1' * 19}\n"})
    project.run()
    project.export(project.folder / "accounts.csv", table="accounts")
    manual = (Path(__file__).parent.parent / "docs/exports.md").read_text(encoding="utf-8")
    recipe = manual.partition("```r\n")[2].partition("```")[0]
    (project.folder / "read.R").write_text(
        f"{recipe}cat(accounts$handle, accounts$hop + 1, class(accounts$seed))", "utf-8"
    )
    assert output(needs("Rscript"), "read.R", cwd=project.folder) == f"0123 {'1' * 19} 2 3 logical"


def test_flat_tables_agree_and_the_codebook_explains_every_column(known):
    for table in ("accounts", "messages"):
        frame = getattr(known, table)()
        for extension, read in (("csv", pd.read_csv), ("parquet", pd.read_parquet), ("xlsx", pd.read_excel)):
            found = read(known.export(known.folder / f"t.{extension}", table=table).path)
            assert (list(found.columns), list(found["key"])) == (list(frame.columns), list(frame["key"]))
        codebook = pd.read_csv(known.folder / "t.codebook.csv")
        assert list(codebook["column"]) == list(frame.columns)
        assert set(codebook[codebook["meaning"].str.contains("your own")]["column"]) <= {"party"}


@pytest.mark.parametrize("extension", FORMATS)
def test_a_failed_export_leaves_the_earlier_one_whole(known, monkeypatch, extension):
    def files():
        return {path.name: path.read_bytes() for path in known.folder.iterdir() if "n." in path.name}

    def fail(*_, **__):
        raise KeyboardInterrupt

    (known.folder / f".n.{extension}.json.0123abcd.partial").touch()
    known.export(path := known.folder / f"n.{extension}", "youtube")
    before = files()
    assert not any(name.endswith(".partial") for name in before)
    monkeypatch.setattr(Reader, "ties", fail)
    with pytest.raises(KeyboardInterrupt):
        known.export(path)
    assert files() == before


def test_no_file_of_several_is_replaced_unless_all_are_written(tmp_path):
    (tmp_path / "one").write_text("old", "utf-8")
    with pytest.raises(OSError, match="full"), Replacements() as files:
        with files.text(tmp_path / "one") as file:
            file.write("new")
        raise OSError(errno.ENOSPC, "full")
    assert [(path.name, path.read_text("utf-8")) for path in tmp_path.iterdir()] == [("one", "old")]
