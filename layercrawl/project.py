"""The Python API. Each command of the command line is one method."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlencode, urlsplit

from layercrawl.archive.ledger import Ledger
from layercrawl.config.accounts import read_account
from layercrawl.crawl import reports
from layercrawl.crawl.coding import Coding
from layercrawl.crawl.gate import Gate
from layercrawl.crawl.preview import candidates, expected
from layercrawl.crawl.reports import HopReport, NextHop, RunReport
from layercrawl.crawl.selecting import Scope, Selector
from layercrawl.crawl.trial import Trial, try_rules
from layercrawl.errors import ConfigError, LayercrawlError, suggestion
from layercrawl.export.graphml import Exported, write_graphml
from layercrawl.graph.listing import list_statements
from layercrawl.graph.network import AccountNetwork
from layercrawl.graph.queries import Table, run_query
from layercrawl.naming import Naming, id_of, layer_of
from layercrawl.reporting import Reporter, counted
from layercrawl.server.local import LocalServer
from layercrawl.server.state import ServerState
from layercrawl.workspace import Workspace

if TYPE_CHECKING:
    from layercrawl.crawl.hop import Crawl

Layers = str | Sequence[str] | None
File = str | os.PathLike[str]
OnHop = Callable[[HopReport], None]
RETRY_AFTER_PAUSE = 900
FIRST_QUERY = "MATCH tie = (:Account)-[:RECEPTION|TIE]->(:Account) RETURN tie LIMIT 100"


@dataclass(frozen=True)
class BrowserLogin:
    url: str
    user: str
    password: str | None  # None on the researcher's own server


class Project:
    """A folder with a `layercrawl.yaml`. The file is read anew for each call, and nothing stays open between calls."""

    def __init__(self, path: File = ".", *, reporter: Reporter | None = None) -> None:
        self.folder = Path(path).expanduser().resolve()
        self._reporter = reporter or Reporter()

    def check(self) -> dict[str, int]:
        """Raise ConfigError for all that can be found wrong without a request. Returns each layer's number of seeds."""
        with self._open() as space:
            seeds = space.checked_seeds()
            space.sources(list(space.config.layers))
            space.blueprint.annotation_fingerprint()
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
            blueprint = space.blueprint
            return {
                f"{name}: {title}": text
                for name, layer in space.config.layers.items()
                for title, text in list_statements(layer, blueprint.criteria[name], blueprint.all_rule_sets(name))
            }

    def try_account(self, account: str, layer: str | None = None) -> Trial:
        """Fetch the start of one account, and show what each rule makes of it. Nothing is stored."""
        from layercrawl.crawl.peeking import peek

        with self._open() as space:
            config, naming = space.config, Naming(space.config.platforms())
            _chosen(layer, list(config.layers))
            try:
                key, is_message = read_account(account, layer, config, naming)
            except ValueError as error:
                raise ConfigError(f'"{account}" {error}') from None
            name = _chosen(layer_of(key), list(config.layers))[0]
            return try_rules(key, peek(space, name, key, is_message=is_message), config.layers[name].parser, naming)

    def hop(self, layer: Layers = None, *, include: File | None = None, on_hop: OnHop | None = None) -> HopReport:
        """One hop of these layers, or of all. `include` names a hand-coded list of candidates."""
        with self._open() as space:
            layers = _chosen(layer, list(space.config.layers)) or list(space.config.layers)
            with self._crawl(space, layers, include, on_hop) as (crawl, hand_coded):
                return crawl.hop(layers, hand_coded)

    def dry_run(
        self, layer: Layers = None, *, output: File | None = None, include: File | None = None, profiles: bool = False
    ) -> dict[str, NextHop]:
        """Whom the next hop would fetch. `output` gets a list of all candidates, to be coded by hand.

        It makes no request, unless `profiles` asks for each candidate's name, bio and followers.
        """
        from layercrawl.crawl.peeking import add_profiles

        with self._open() as space:
            layers = _chosen(layer, list(space.config.layers)) or list(space.config.layers)
            coding, file = Coding(space), Path(output).expanduser() if output else None
            if file:
                coding.check_free(file)
            selector, hand_coded = self._selector(space, layers, coding, include)
            if Ledger(space.journal).open_hop() is None:
                space.upkeep.record_seeds()
            upcoming = expected(selector, Scope(layers, hand_coded), space)
            if file:
                rows = {name: candidates(name, each.accounts, space) for name, each in upcoming.items()}
                for name in layers if profiles else ():
                    add_profiles(space, name, rows[name])
                coding.hand_out(file, [row for listed in rows.values() for row in listed])
            return upcoming

    def run(self, *, wait: bool = False, on_hop: OnHop | None = None) -> RunReport:
        """Hop until a stop condition holds. With none set, fetch the seeds only. `wait` sits out a paused layer."""
        hops: list[HopReport] = []
        while True:
            with self._open() as space, self._crawl(space, list(space.config.layers), None, on_hop) as (crawl, coded):
                report = crawl.run(coded)
            hops = [earlier for earlier in hops if not earlier.is_open] + report.hops
            waiting = {layer: until for hop in report.hops for layer, until in hop.waiting.items()}
            if not (wait and waiting):
                return replace(report, hops=hops)
            now = datetime.now(UTC)
            until = min(until or now + timedelta(seconds=RETRY_AFTER_PAUSE) for until in waiting.values())
            with self._reporter.progress(f"Waiting until {until.astimezone():%H:%M} to try again"):
                time.sleep(max(0, (until - now).total_seconds()))

    def rebuild(self) -> dict[str, int]:
        """Make the graph anew from the archive, by today's rules and filters. Returns its totals."""
        with self._open() as space:
            space.take_for_crawling()
            if space.journal.last() is None:
                raise LayercrawlError(
                    f"{space.journal.store.path} holds no crawl, so there is nothing to rebuild from."
                )
            space.blueprint.rule_fingerprints()  # whatever is wrong with rules or tables shows before the graph is gone
            space.blueprint.annotation_fingerprint()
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

    def export(self, path: File, layer: Layers = None, *, rejected: bool = False) -> Exported:
        """Write the network of these layers, or of all, as GraphML. `rejected` keeps what filters reject."""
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
            for name in space.config.layers:
                if (not layers or name in layers) and (
                    untraced := database.rows("read/untraced", layer=name)[0]["keys"]
                ):
                    self._reporter.note(
                        f"{name}: ties are missing for {counted(len(untraced), 'linked message')} of unknown author."
                    )
            with self._reporter.progress("Exporting", 2 * database.rows("read/totals")[0]["accounts"]) as advance:
                return write_graphml(AccountNetwork(database, layers or None, with_rejected=rejected), file, advance)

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

    def _selector(
        self, space: Workspace, layers: list[str], coding: Coding, include: File | None
    ) -> tuple[Selector, list[str]]:
        """Makes the project ready to crawl. Also returns the layers whose candidates have been coded by hand."""
        space.take_for_crawling()
        space.checked_seeds()
        ledger = Ledger(space.journal)
        unfinished = ledger.open_layers()
        sources = space.sources([name for name in space.config.layers if name in layers or name in unfinished])
        hand_coded = coding.take_back(Path(include).expanduser() if include else None)
        space.blueprint.annotation_fingerprint()  # whatever is wrong with the tables shows before Neo4j starts
        with space.graph_held_still():
            space.upkeep.bring_up_to_date(to_crawl=True)
        for name, each in sources.items():
            if space.blueprint.criteria[name].has("profiles"):
                each.gate = Gate(name, space.blueprint, space.database)
            if name in ledger.pending():
                each.excluded = set(map(id_of, space.database.rows("read/excluded", layer=name)[0]["keys"]))
        has_picks = space.blueprint.annotations.has_picks()
        return Selector(space.config, sources, space.journal, space.database, has_picks=has_picks), hand_coded

    @contextmanager
    def _crawl(
        self, space: Workspace, layers: list[str], include: File | None, on_hop: OnHop | None
    ) -> Iterator[tuple["Crawl", list[str]]]:
        # Only crawling needs the HTTP client, which is slow to import.
        from layercrawl.crawl.fetching import Fetcher
        from layercrawl.crawl.hop import Crawl
        from layercrawl.crawl.loop import EventLoop

        coding = Coding(space)
        selector, hand_coded = self._selector(space, layers, coding, include)
        with EventLoop(selector.sources.values(), Ledger(space.journal).last_fetch()) as loop:
            fetcher = Fetcher(space.config, selector.sources, space.journal, loop)
            yield Crawl(space, selector, fetcher, on_hop or (lambda _: None)), hand_coded
        coding.close(layers)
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
