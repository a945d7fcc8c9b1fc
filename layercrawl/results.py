"""The half of the Python API that reads what a project has collected."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from layercrawl.archive.ledger import Ledger
from layercrawl.archive.samples import Samples
from layercrawl.browser import BrowserLogin, login_for
from layercrawl.crawl import reports
from layercrawl.errors import ConfigError
from layercrawl.estimates import Estimate, estimate
from layercrawl.export import frames
from layercrawl.export.caveats import crawl_caveats
from layercrawl.export.exporting import Exported, check_request, check_table, write_export
from layercrawl.export.extract import Extract, TableName
from layercrawl.export.sheets import beside
from layercrawl.files import Replacements
from layercrawl.graph.cut import Cut, NetworkPart, Part
from layercrawl.graph.queries import Table, run_query
from layercrawl.graph.reader import Reader
from layercrawl.graph.sample import read_sample
from layercrawl.reporting import Reporter
from layercrawl.saved import saved_queries, saved_query, values_for
from layercrawl.workspace import Workspace

if TYPE_CHECKING:
    import networkx as nx
    import pandas as pd
    import py2neo

Layers = str | Sequence[str] | None
File = str | os.PathLike[str]


class Results:
    def __init__(self, path: File = ".", *, reporter: Reporter | None = None) -> None:
        self.folder = Path(path).expanduser().resolve()
        self._reporter = reporter or Reporter()

    def __repr__(self) -> str:
        return f"{type(self).__name__}({str(self.folder)!r})"

    def status(self) -> dict[str, Any]:
        """Counts of accounts, messages, edges, rejections and requests, by layer and hop."""
        with self._open() as space:
            edge_filtered = space.blueprint.edge_filtered
            counts = reports.status(
                space.graph_to_read(), Ledger(space.journal), list(space.config.layers), edge_filtered
            )
            return {"name": space.name} | counts

    def query(
        self,
        cypher: str | None = None,
        parameters: dict[str, Any] | None = None,
        *,
        saved: str | None = None,
        write: bool = False,
    ) -> "pd.DataFrame":
        """Run Cypher, or the `saved` query of that name. It may only read, unless `write` is set."""
        return frames.table_frame(self.table(cypher, parameters, saved=saved, write=write))

    def table(
        self,
        cypher: str | None = None,
        parameters: dict[str, Any] | None = None,
        *,
        saved: str | None = None,
        write: bool = False,
    ) -> Table:
        """Like `query`, but gives plain lists."""
        if (cypher is None) == (saved is None):
            raise ConfigError("Give either a Cypher query or --saved NAME. `query --list` shows the names.")
        with self._open() as space:
            if saved is not None:
                query = saved_query(saved)
                cypher, parameters = query.text, values_for(query, parameters or {}, space)
            return run_query(space.graph_to_read(), cypher or "", parameters or {}, write=write)

    @staticmethod
    def saved_queries() -> dict[str, str]:
        """What each saved query answers, by its name."""
        return {name: query.title for name, query in saved_queries().items()}

    def accounts(self, layer: Layers = None, **options: Unpack[Part]) -> "pd.DataFrame":
        """A row for each unrejected account, fetched or not. The options are those of `export`."""
        return self._flat("accounts", Cut.of(layer=layer, **options))

    def messages(self, layer: Layers = None, **options: Unpack[Part]) -> "pd.DataFrame":
        """A row for each unrejected message, with its `author`. The options are those of `export`."""
        return self._flat("messages", Cut.of(layer=layer, **options))

    def edges(self, layer: Layers = None, **options: Unpack[NetworkPart]) -> "pd.DataFrame":
        """The edges that `export` would write: `source`, `target`, `kind` and `weight`."""
        with self._extract(Cut.of(layer=layer, **options)) as extract:
            return frames.sheet_frame(extract.network_edges())

    def to_networkx(self, layer: Layers = None, **options: Unpack[NetworkPart]) -> "nx.MultiGraph[str]":
        """The network that `export` would write: a MultiDiGraph, or with `shared` a MultiGraph."""
        with self._extract(Cut.of(layer=layer, **options)) as extract:
            graph = frames.to_networkx(extract.network())
        graph.graph["never_fetched"] = extract.never_fetched
        return graph

    def to_py2neo(self, layer: Layers = None, **options: Unpack[NetworkPart]) -> "py2neo.Subgraph":
        """The network that `export` would write, bound to no database. A relationship's type is its kind."""
        from layercrawl.export.subgraph import to_py2neo

        with self._extract(Cut.of(layer=layer, **options)) as extract:
            return to_py2neo(extract.network())

    def export(
        self, path: File, layer: Layers = None, *, table: TableName | None = None, **options: Unpack[NetworkPart]
    ) -> Exported:
        """Write a network as .graphml, .gexf, .csv, .parquet or .mpx; or a flat `table` as .csv, .xlsx or .parquet.

        layer: only these layers, and the edges within and between them
        level: what the nodes are: "accounts" (the default), "messages" or "actors"
        kind: only edges of these kinds, such as "forward"
        hop: only what had been found by the end of this hop
        since, until: only edges and messages of this time, as "2026-01-31"
        fetched: only nodes that were fetched
        rejected: also what filters reject, marked as such
        sampled: only the accounts and ties that the samplers chose
        ids_only, pseudonymise: leave out all content; or that, but for counts, and give every key a pseudonym
        keep: columns that those two are to keep as they are
        shared: tie those who posted the same "urls", "domains" or "hashtags", at least `min_shared` of them
        """
        return self._export(path, table, Cut.of(layer=layer, **options), per_layer=False)[0]

    def export_per_layer(
        self, path: File, layer: Layers = None, *, table: TableName | None = None, **options: Unpack[NetworkPart]
    ) -> list[Exported]:
        """Like `export`, with a file for each layer, such as net.telegram.graphml."""
        return self._export(path, table, Cut.of(layer=layer, **options), per_layer=True)

    def report(self, path: File | None = None, *, by: str | None = None) -> Path:
        """Write an HTML report, by default to the project's report.html. `by` names a property to compare groups by."""
        from layercrawl.report.page import write_report

        file = self.folder / "report.html" if path is None else Path(path).expanduser()
        if file.suffix.lower() not in (".html", ".htm"):
            raise ConfigError(f"{file}: a report is a web page. End its name in .html.")
        with self._open() as space:
            space.check_output(file)
            with space.graph_held_still():
                write_report(space, file, by)
        return file

    def estimate(
        self, property: str = "degree", *, layer: str | None = None, burn_in: int = 0, reported: str | None = None
    ) -> Estimate:
        """Estimate from a walk the mean or the shares of a property, over all accounts that the walk could reach.

        `reported` names the count by which the neighbours' degrees are known, for the neighbour-count estimate.
        """
        with self._open() as space, space.graph_held_still():
            return estimate(space, property, layer and space.lookup.layer(layer), max(0, burn_in), reported)

    def browser(self) -> BrowserLogin:
        """Where Neo4j Browser shows this project. Its `open()` shows it, logged in."""
        with self._open() as space:
            return login_for(space)

    def _open(self) -> Workspace:
        return Workspace(self.folder, self._reporter)

    def _flat(self, table: TableName, cut: Cut) -> "pd.DataFrame":
        check_table(cut, table)
        with self._extract(cut) as extract:
            return frames.sheet_frame(extract.table(table))

    def _export(self, path: File, table: TableName | None, cut: Cut, *, per_layer: bool) -> list[Exported]:
        file, exported = Path(path).expanduser(), []
        check_request(file, cut, table)
        with self._open() as space, space.graph_held_still(), Replacements(is_sole_writer=True) as files:
            space.check_output(file)
            layers = (cut.layer or space.lookup.layers()) if per_layer else []
            parts = {beside(file, name): cut.model_copy(update={"layer": [name]}) for name in layers}
            about = {"project": space.name, "hops": Ledger(space.journal).last_hop()}
            for part, its_cut in (parts if per_layer else {file: cut}).items():
                with self._extracting(space, its_cut) as extract:
                    exported.append(write_export(extract, table, part, files, about))
            for written in files.partials:
                space.check_output(written)
        if len(exported) > 1 and not table:
            self._reporter.note("Edges between layers are in none of these files.")
        return exported

    @contextmanager
    def _extract(self, cut: Cut) -> Iterator[Extract]:
        with self._open() as space, space.graph_held_still(), self._extracting(space, cut) as extract:
            yield extract

    @contextmanager
    def _extracting(self, space: Workspace, cut: Cut) -> Iterator[Extract]:
        database = space.graph_to_read()
        reader = Reader(database, cut, read_sample(Samples(space.journal.store), database) if cut.sampled else None)
        for name in cut.layer:
            space.lookup.layer(name)
        for name in cut.kind:
            space.lookup.kind(name)
        with self._reporter.progress("Reading the graph") as advance:
            yield (extract := Extract(reader, advance, list(crawl_caveats(space, cut)), space.journal.store.project_id))
        for caveat in extract.caveats():
            self._reporter.note(caveat)


def listed(names: str | Sequence[str] | None) -> list[str]:
    return [names] if isinstance(names, str) else list(names or [])
