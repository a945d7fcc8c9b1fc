import gzip

import networkx as nx
import pytest
from studies import edge_list, edges_csv

from layercrawl import ConfigError
from layercrawl.connectors import edgelist, edgelist_index

FORMS = {
    "plain": "source,target\na,b\nb,c\n",
    "excel": "\ufeffsep=;\r\nSource;Target;\r\na;b;\r\n;;\r\nb;c;\r\n",
    "old mac": "source,target\ra,b\rb,c",
    "tabs": "target\tsource\nb\ta\n\nc\tb\n",
    "title": 'Who follows whom, 2026\n\n source , target \n a , b \n"b","c"\n',
    "other names": "From|To\na|b\nb|c\n",
    "spaces": "source target\na b\nb c\n",
    "snap": "# Links from users to users\n# FromNodeId\tToNodeId\na\tb\n# half way\nb  c\n",
    "headerless": "a,b\nb,c\n",
    "joined": "source,target\na,b\nsource,target\nb,c\n",
}


@pytest.mark.parametrize("form", FORMS)
def test_files_as_people_save_them_give_one_graph(study, form):
    project = study(edge_list(["a"]), {"edges.csv": FORMS[form]})
    project.run()
    assert project.ties() == {("g:a", "follow", "g:b"): 1, ("g:b", "follow", "g:c"): 1}


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("source,target\na,b\n\nc,\n", "edges.csv:4: this row lacks"),
        ("source,target\na,b,c\n", "edges.csv:2: this row has 3 values"),
        ('source,target\na,"b\nc,d\n', "edges.csv:2: unexpected end"),
        ("source,target,weight\na,b,many\n", 'edges.csv:2: the weight "many"'),
        ("source,target,weight\na,b,nan\n", 'the weight "nan"'),
        ("source;target;weight\na;b;1.234\n", "two readings"),
        ("source,target,target_layer\na,b,telegarm\n", 'Did you mean "telegram"'),
        ("follower,followed\na,b\n", "edges.csv:1: there is no header"),
        ("1 2 1455385362\n", "columns: [source, target, ...]"),
        ("source,target\nä,b\n".encode("cp1252"), "not UTF-8"),
        ("source,target\na,b\n".encode("utf-16"), "not UTF-8"),
        ("source,target\n" + "x" * 600 + ",b\n", "more than 500 characters"),
        ("", "holds no edges"),
        ("source,target\n", "holds no edges"),
        ("# Nodes: 2\nSome title\n0 1\n", "edges.csv:2: there is no header"),
    ],
)
def test_a_doubtful_file_is_refused_with_its_place_and_cause(local_study, content, complaint):
    with pytest.raises(ConfigError) as error:
        local_study(edge_list(["a"]), {"edges.csv": content}).hop()
    assert complaint in str(error.value)


def test_named_columns_and_gzip(study):
    connector = {"path": "e.txt.gz", "columns": ["kind", "source", "target", "weight"]}
    project = study(
        edge_list(["1"], connector=connector), {"e.txt.gz": gzip.compress(b"retweet 1 2 3\nlike 2 1 0.5\n")}
    )
    project.run()
    assert project.ties() == {("g:1", "retweet", "g:2"): 3, ("g:2", "like", "g:1"): 0.5}


@pytest.mark.parametrize(
    ("direction", "ties"),
    [("out", {"ab": 2, "bb": 1}), ("in", {"ca": 1, "ec": 1}), ("both", {"ab": 2, "bb": 1, "ca": 1, "ec": 1, "db": 1})],
)
def test_direction_governs_fetching_and_never_turns_or_doubles_an_edge(study, direction, ties):
    project = study(
        edge_list(["a"], connector={"direction": direction}), edges_csv(["ab", "ab", "bb", "ca", "ec", "db"])
    )
    project.run()
    assert project.ties() == {(f"g:{pair[0]}", "follow", f"g:{pair[1]}"): weight for pair, weight in ties.items()}


def test_a_list_longer_than_a_page_is_whole(study, monkeypatch):
    for name in ("ROWS_PER_PAGE", "LONGEST_LIST"):
        monkeypatch.setattr(edgelist, name, 7)
    monkeypatch.setattr(edgelist_index, "ROWS_IN_MEMORY", 11)
    project = study(edge_list(["hub"], connector={"direction": "both"}), edges_csv([("hub", n) for n in range(30)] * 3))
    assert project.hop().layers["g"].requests == 2
    project.run()
    assert project.ties() == {("g:hub", "follow", f"g:{n}"): 3 for n in range(30)}
    assert len(project.fetched()) == 31


def test_the_file_is_indexed_once_until_it_changes(study):
    project = study(edge_list(["a"]), edges_csv(["ab", "bc"]))

    def index():
        return [
            (path.name, path.stat().st_mtime_ns) for path in project.folder.glob(".layercrawl/edgelists/g/*.sqlite")
        ]

    project.hop()
    first = index()
    project.hop()
    assert index() == first
    (project.folder / "edges.csv").write_text("source,target\nc,late\n", encoding="utf-8")
    project.run()
    assert "late" in project.fetched()


def test_seeds_that_the_file_lacks_are_missing(study):
    project = study(edge_list(["@a", "nobody"]), edges_csv(["ab"]))
    assert project.hop().layers["g"].missing == {"nobody": "not in edges.csv"}
    assert project.states() == {"g:a": "fetched", "g:b": "discovered", "g:nobody": "missing"}


def test_an_edge_list_meets_links_from_another_platform(study, telegram):
    from fake_telegram import post

    telegram.channel("harbour", post(1, links=["https://x.com/Gull"]))
    config = telegram.config(["harbour"], top={"stop": {"hops": 5}})
    config["layers"]["birds"] = {"platform": "twitter", "connector": {"type": "edgelist", "path": "e.csv"}}
    project = study(config, {"e.csv": "source,target\n@GULL,https://twitter.com/Tern\n"})
    project.run()
    assert set(project.ties()) == {("telegram:harbour", "link", "birds:gull"), ("birds:gull", "follow", "birds:tern")}


def test_a_full_snowball_stores_exactly_what_networkx_finds_reachable(study, corpus):
    path = corpus / "graphs/email-eu-core.txt.gz"
    whole = nx.relabel_nodes(nx.read_edgelist(path, create_using=nx.DiGraph), lambda node: f"g:{node}")
    distances = nx.single_source_shortest_path_length(whole, "g:0")
    edges = set(whole.edges(distances))
    project = study(edge_list([0], connector={"path": str(path)}))
    project.run()
    assert project.rows("MATCH ()-[edge]->() RETURN count(edge)") == [[len(edges)]]
    network = nx.parse_graphml(project.exported())
    assert {key: hop - 1 for key, hop in network.nodes(data="hop")} == distances
    assert not network.is_multigraph()
    assert set(network.edges) == edges
    assert {(data["kind"], data["weight"]) for _, _, data in network.edges(data=True)} == {("follow", 1)}
