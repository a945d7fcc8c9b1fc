"""A project as the tests use it."""

import io
import json
import sqlite3
import subprocess
import sys
import zlib
from contextlib import closing

import networkx as nx
import openpyxl
import yaml

from layercrawl import Project
from layercrawl.archive.samples import Samples
from layercrawl.naming import id_of
from layercrawl.reporting import Reporter
from layercrawl.sampling.base import Round
from layercrawl.sampling.slots import slots_of

COMMAND = [sys.executable, "-m", "layercrawl"]
SHARED = '\nneo4j: {uri: "${TEST_NEO4J_URI}", password: "${TEST_NEO4J_PASSWORD}"}\n'


class Notes(Reporter):
    def __init__(self):
        self.text = ""

    def note(self, text):
        self.text += f"{text}\n"


class Study(Project):
    def __init__(self, folder, config, files, *, shared):
        self.notes, self._shared = Notes(), shared
        super().__init__(folder, reporter=self.notes)
        folder.mkdir()
        for name, content in (files or {}).items():
            (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        if config is not None:
            self.configure(config)

    def configure(self, config):
        text = config if isinstance(config, str) else yaml.safe_dump(config, sort_keys=False)
        (self.folder / "layercrawl.yaml").write_bytes((text + SHARED * self._shared).encode())

    def cli(self, *arguments, status=0):
        done = subprocess.run([*COMMAND, *arguments], cwd=self.folder, capture_output=True, encoding="utf-8")
        assert done.returncode == status, done.stdout + done.stderr
        assert "Traceback" not in done.stderr
        return done

    def start(self, *arguments):
        return subprocess.Popen([*COMMAND, *arguments], cwd=self.folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE)

    def rows(self, cypher):
        return self.table(cypher).rows

    def nodes(self, label="Account"):
        return {node["key"]: node for (node,) in self.rows(f"MATCH (node:{label}) RETURN node")}

    def states(self):
        return {key: node["state"] for key, node in self.nodes().items()}

    def fetched(self):
        """Handles, and the hop in which each was fetched."""
        return dict(self.rows("MATCH (a:Account {state: 'fetched'}) RETURN a.handle, a.hop"))

    def stored_edges(self):
        rows = self.rows("MATCH (a)-[e:RECEPTION|CURATION]->(b) RETURN a.key, e.kind, b.key")
        assert len(rows) == len(set(map(tuple, rows)))
        return set(map(tuple, rows))

    def order(self):
        """Handles, in the order in which they were selected."""
        return [row[0] for row in self.rows("MATCH (a:Account) WHERE a._turn > 0 RETURN a.handle ORDER BY a._turn")]

    def memory(self):
        with self._open() as space:
            return Samples(space.journal.store).memories(slots_of(space.config)[0].name)[0]

    def steps(self):
        """The first sampler's, as handles."""
        with self._open() as space:
            steps = Samples(space.journal.store).steps(slots_of(space.config)[0].name)
        return [(source and id_of(source), target and id_of(target)) for source, target in steps]

    def selections(self, count):
        """What the first sampler would choose now, under so many random seeds."""
        with self._open() as space:
            (name, _, sampler, layers), samples = slots_of(space.config)[0], Samples(space.journal.store)
            return [
                sampler.select(Round(space.database, samples, sampler, name, layers, seed, 0, 999, None, self.folder))
                for seed in range(count)
            ]

    def exported(self, layers=None):
        return self.export(self.folder / "out.graphml", layers).path.read_bytes()

    def network(self, layers=None):
        return nx.parse_graphml(self.exported(layers), force_multigraph=True)

    def ties(self, layers=None):
        edges = self.network(layers).edges(data=True)
        ties = {(source, data["kind"], target): data["weight"] for source, target, data in edges}
        assert len(ties) == len(edges)
        return ties

    def stored_bytes(self):
        """All that the archive and the graph hold, with the pages decompressed."""
        with closing(sqlite3.connect(self.folder / "archive.sqlite")) as db:
            pages = b"".join(zlib.decompress(body) for (body,) in db.execute("SELECT body FROM pages"))
        return (
            pages + (self.folder / "archive.sqlite").read_bytes() + repr((self.everything(), self.notes.text)).encode()
        )

    def rebuilds_the_same(self):
        before = self.everything()
        self.rebuild()
        return self.everything() == before

    def everything(self):
        """The whole graph but for fetch times."""
        nodes = self.rows("MATCH (n) WHERE NOT n:_Project RETURN labels(n), n {.*, fetched_at: null}")
        edges = self.rows("MATCH (a)-[e]->(b) RETURN a.key, type(e), b.key, e")
        return sorted(json.dumps(row, default=str) for row in nodes + edges)


def edge_list(seeds, *, connector=None, stop=None, random_seed=1, **layer):
    """The config of one layer, `g`, on edges.csv."""
    return {
        "random_seed": random_seed,
        "seeds": {"g": seeds},
        "layers": {"g": {"connector": {"type": "edgelist", "path": "edges.csv", **(connector or {})}, **layer}},
        "stop": {"hops": 50} if stop is None else stop,
    }


def edges_csv(edges):
    return {"edges.csv": "source,target\n" + "".join(f"{source},{target}\n" for source, target in edges)}


def one_layer(connector, parser, seeds, *, hops=1, **layer):
    """The config of one layer, `g`."""
    return {
        "seeds": {"g": seeds},
        "layers": {"g": {"connector": connector, "parser": parser, **layer}},
        "stop": {"hops": hops},
    }


def workbook(*sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for at, rows in enumerate(sheets):
        sheet = book.create_sheet(f"Sheet {at + 1}")
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()
