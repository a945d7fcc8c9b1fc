"""The Python API. Each command of the command line is one method."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlencode, urlsplit

from layercrawl.archive.ledger import Ledger
from layercrawl.config.seeds import Seed, read_seeds
from layercrawl.connectors.base import Connector, Context
from layercrawl.crawl import reports
from layercrawl.crawl.reports import HopReport, RunReport
from layercrawl.errors import ConfigError, LayercrawlError, suggestion
from layercrawl.export.graphml import Exported, write_graphml
from layercrawl.graph.listing import list_statements
from layercrawl.graph.network import AccountNetwork
from layercrawl.graph.queries import Table, run_query
from layercrawl.naming import layer_of
from layercrawl.reporting import Reporter, counted
from layercrawl.server.local import LocalServer
from layercrawl.server.state import ServerState
from layercrawl.workspace import Workspace

if TYPE_CHECKING:
    from layercrawl.crawl.hop import Crawl

Layers = str | Sequence[str] | None
RETRY_AFTER_PAUSE = 900
FIRST_QUERY = "MATCH tie = (:Account)-[:RECEPTION|TIE]->(:Account) RETURN tie LIMIT 100"


@dataclass(frozen=True)
class BrowserLogin:
    url: str
    user: str
    password: str | None  # None on the researcher's own server


class Project:
    """A folder with a `layercrawl.yaml`. The file is read anew for each call, and nothing stays open between calls."""

    def __init__(self, path: str | os.PathLike[str] = ".", *, reporter: Reporter | None = None) -> None:
        self.folder = Path(path).expanduser().resolve()
        self._reporter = reporter or Reporter()

    def check(self) -> dict[str, int]:
        """Raise ConfigError for all that can be found wrong without a request. Returns each layer's number of seeds."""
        with self._open() as space:
            seeds = self._checked_seeds(space)
            self._connectors(space, list(space.config.layers))
            has_cypher = any(
                rules.accounts or rules.messages or rules.edges for rules in space.blueprint.filters.values()
            )
            if has_cypher or space.server is None:
                space.marker.load()
                space.upkeep.examine_filters(warn=bool(space.blueprint.crawled))
            layers = [layer_of(key) for key in {seed.key for seed in seeds}]
            return {layer: layers.count(layer) for layer in (*space.config.layers, *sorted(set(layers)))}

    def statements(self) -> dict[str, str]:
        """The Cypher that this config's rules, filters and samplers come to, by title."""
        with self._open() as space:
            return {
                f"{name}: {title}": text
                for name, layer in space.config.layers.items()
                for title, text in list_statements(layer, space.blueprint.rule_sets(name))
            }

    def hop(self, layer: Layers = None, *, on_hop: Callable[[HopReport], None] | None = None) -> HopReport:
        """One hop of these layers, or of all."""
        with self._open() as space:
            layers = _chosen(layer, list(space.config.layers)) or list(space.config.layers)
            with self._crawl(space, layers, on_hop) as crawl:
                return crawl.hop(layers)

    def run(self, *, wait: bool = False, on_hop: Callable[[HopReport], None] | None = None) -> RunReport:
        """Hop until a stop condition holds. With none set, fetch the seeds only. `wait` sits out a paused layer."""
        hops: list[HopReport] = []
        while True:
            with self._open() as space, self._crawl(space, list(space.config.layers), on_hop) as crawl:
                report = crawl.run()
            hops = [earlier for earlier in hops if not earlier.is_open] + report.hops
            if not (wait and any(hop.waiting for hop in report.hops)):
                return replace(report, hops=hops)
            with self._reporter.progress(f"Waiting {RETRY_AFTER_PAUSE / 60:.0f} minutes to try again"):
                time.sleep(RETRY_AFTER_PAUSE)

    def rebuild(self) -> dict[str, int]:
        """Make the graph anew from the archive, by today's rules and filters. Returns its totals."""
        with self._open() as space:
            space.take_for_crawling()
            if space.journal.last() is None:
                raise LayercrawlError(
                    f"{space.journal.store.path} holds no crawl, so there is nothing to rebuild from."
                )
            space.blueprint.rule_fingerprints()  # whatever is wrong with the rules shows before the graph is gone
            self._reporter.note("Rebuilding. Changes made directly in Neo4j are not in the archive, and are dropped.")
            with space.graph_held_still():
                if space.server:
                    space.server.erase()
                else:
                    space.marker.load()
                    with self._reporter.progress("Clearing the graph"):
                        space.marker.erase_graph()
                space.upkeep.bring_up_to_date(to_crawl=True)
            return space.database.rows("read/totals")[0]

    def status(self) -> dict[str, Any]:
        with self._open() as space:
            edge_filtered = [name for name, rules in space.blueprint.filters.items() if rules.edges]
            counts = reports.status(
                space.graph_to_read(), Ledger(space.journal), list(space.config.layers), edge_filtered
            )
            return {"name": space.config.name or self.folder.name} | counts

    def table(self, cypher: str, parameters: dict[str, Any] | None = None, *, write: bool = False) -> Table:
        """Run a query. It may only read, unless `write` is set."""
        with self._open() as space:
            return run_query(space.graph_to_read(), cypher, parameters or {}, write=write)

    def export(self, path: str | os.PathLike[str], layer: Layers = None) -> Exported:
        """Write the account-level network of these layers, or of all, as GraphML."""
        file = Path(path).expanduser()
        if file.suffix.lower() != ".graphml":
            raise ConfigError(f"{file}: the format goes by the extension, and .graphml is the one available.")
        if not file.parent.is_dir():
            raise ConfigError(f"{file}: there is no folder {file.parent}. Create it first.")
        with self._open() as space, space.graph_held_still():
            database = space.graph_to_read()
            stored = [row["layer"] for row in database.rows("read/layers")] if layer else []
            layers = _chosen(layer, [*space.config.layers, *stored])
            for name, number in Ledger(space.journal).pending().items():
                self._reporter.note(f"The crawl is unfinished: {name} has {counted(number, 'account')} pending.")
            with self._reporter.progress("Exporting", 2 * database.rows("read/totals")[0]["accounts"]) as advance:
                return write_graphml(AccountNetwork(database, layers or None), file, advance)

    def browser(self) -> BrowserLogin:
        """Where Neo4j Browser shows this project."""
        with self._open() as space:
            uri, settings = space.graph_to_read().uri, space.config.neo4j
            parts = urlsplit(uri)
            login = {"dbms": f"{parts.scheme}://{settings.user}@{parts.netloc}"} | (
                {"db": settings.database} if settings.database else {}
            )
            query = urlencode(login | {"cmd": "edit", "arg": FIRST_QUERY}).replace("+", "%20")
            if space.server and (state := space.server.running()):
                return BrowserLogin(
                    f"http://127.0.0.1:{state.http_port}/browser/?{query}", "neo4j", space.server.password
                )
            origin = f"https://{parts.hostname}:7473" if "+s" in parts.scheme else f"http://{parts.hostname}:7474"
            return BrowserLogin(f"{origin}/browser/?{query}", settings.user, None)

    def db_start(self) -> ServerState | None:
        with self._open() as space:
            server = _local(space)
            space.graph_to_read()
            return server.running()

    def db_status(self) -> ServerState | None:
        with self._open() as space:
            return _local(space).running()

    def db_stop(self) -> bool:
        """Whether it was running."""
        with self._open() as space:
            space.take_for_crawling()
            return _local(space).stop()

    def _open(self) -> Workspace:
        return Workspace(self.folder, self._reporter)

    def _checked_seeds(self, space: Workspace) -> list[Seed]:
        """The seeds, once the config has proved fit to crawl."""
        if not space.config.layers:
            raise space.source.error(
                ("layers",), "no layer is defined. Add one, such as `telegram: {connector: telegram}`."
            )
        space.blueprint.check_languages()
        return read_seeds(space.config, space.source, space.blueprint.naming, self._reporter.note)

    def _connectors(self, space: Workspace, layers: Sequence[str]) -> dict[str, Connector[Any]]:
        connectors = {}
        for name in layers:
            layer, window = space.config.layers[name], space.config.window_of(name)
            context = Context(
                name,
                self.folder,
                space.scratch,
                space.blueprint.naming,
                window,
                layer.sampler.direction,
                self._reporter,
            )
            connectors[name] = layer.connector_type(layer.connector, context)
            try:
                connectors[name].prepare()
            except ConfigError as error:
                raise space.source.error(("layers", name, "connector"), str(error)) from None
        return connectors

    @contextmanager
    def _crawl(
        self, space: Workspace, layers: list[str], on_hop: Callable[[HopReport], None] | None
    ) -> Iterator["Crawl"]:
        # Only crawling needs the HTTP client, which is slow to import.
        from layercrawl.crawl.fetching import Fetcher
        from layercrawl.crawl.hop import Crawl
        from layercrawl.crawl.selecting import Selector

        space.take_for_crawling()
        config, journal, ledger = space.config, space.journal, Ledger(space.journal)
        seeds = self._checked_seeds(space)
        unfinished = ledger.shares(ledger.open_hop() or 0)
        connectors = self._connectors(space, [name for name in config.layers if name in layers or name in unfinished])
        with space.graph_held_still():
            space.upkeep.bring_up_to_date(to_crawl=True)
        selector = Selector(config, connectors, journal, space.database)
        with Fetcher(config, connectors, journal) as fetcher:
            yield Crawl(
                config,
                seeds,
                journal,
                space.database,
                space.marker,
                selector,
                fetcher,
                space.upkeep.replay,
                self._reporter,
                on_hop or (lambda _: None),
            )
        space.upkeep.report_unreadable()
        space.upkeep.examine_filters(warn=True)


def _chosen(layer: Layers, known: list[str]) -> list[str]:
    """In the config's order, so that the order of the arguments changes no sample."""
    names = [layer] if isinstance(layer, str) else list(layer or [])
    for name in names:
        if name not in known:
            raise ConfigError(f'Unknown layer "{name}". {suggestion(name, set(known))}')
    return [name for name in dict.fromkeys(known) if name in names]


def _local(space: Workspace) -> LocalServer:
    if space.server is None:
        raise space.source.error(
            ("neo4j", "uri"), "this project uses a server of your own, which `db` does not manage."
        )
    return space.server
