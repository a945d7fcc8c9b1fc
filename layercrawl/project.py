"""The Python API. Each command of the command line is one method."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from layercrawl.archive.ledger import Ledger
from layercrawl.config.accounts import read_account
from layercrawl.config.seeds import written_seeds
from layercrawl.crawl import again
from layercrawl.crawl.coding import Coding
from layercrawl.crawl.gate import Gate
from layercrawl.crawl.matching import Matching
from layercrawl.crawl.preview import candidates, expected
from layercrawl.crawl.reports import HopReport, NextHop, RunReport
from layercrawl.crawl.sampling import check_samplers
from layercrawl.crawl.selecting import Scope, Selector
from layercrawl.crawl.sources import sources_of
from layercrawl.crawl.trial import Trial, try_rules
from layercrawl.errors import ConfigError, LayercrawlError, suggestion, unknown_layer
from layercrawl.export.caveats import missing_ties
from layercrawl.graph.database import ConnectionLost
from layercrawl.graph.listing import list_statements
from layercrawl.keeping import Keeping
from layercrawl.linking import Linking
from layercrawl.naming import Naming, id_of, layer_of
from layercrawl.privacy.screening import screened
from layercrawl.reporting import Reporter
from layercrawl.results import File, Layers, listed
from layercrawl.sampling.slots import slots_of
from layercrawl.server.local import LocalServer
from layercrawl.server.state import ServerState
from layercrawl.values import read_seconds
from layercrawl.workspace import Workspace

if TYPE_CHECKING:
    from layercrawl.crawl.hop import Crawl
    from layercrawl.crawl.importing import ImportReport
    from layercrawl.simulation.planning import Plan

OnHop = Callable[[HopReport], None]
RETRY_AFTER_PAUSE = 900
RESTARTS_AN_HOUR = 3


class Project(Linking, Keeping):
    """A folder with a `layercrawl.yaml`. The file is read anew for each call, and nothing stays open between calls."""

    @classmethod
    def init(
        cls,
        path: File = ".",
        layer: Layers = None,
        seed: str | Sequence[str] = (),
        *,
        from_spiderexpress: File | None = None,
        reporter: Reporter | None = None,
    ) -> Self:
        """Start a project with a commented config, or with one converted from spiderexpress."""
        from layercrawl.config.spiderexpress import convert_project
        from layercrawl.config.template import create_project

        project, folder = cls(path, reporter=reporter), Path(path).expanduser()
        if from_spiderexpress and (layer or seed):
            raise ConfigError("--from-spiderexpress takes its layers and seeds from that file.")
        if from_spiderexpress:
            convert_project(Path(from_spiderexpress).expanduser(), folder, project._reporter.note)
        else:
            create_project(folder, listed(layer) or ["telegram"], listed(seed))
        return project

    @classmethod
    def demo(
        cls, path: File = "layercrawl-demo", *, reporter: Reporter | None = None, on_hop: OnHop | None = None
    ) -> Self:
        """Create a fictional Telegram and YouTube project, and crawl three hops of it, or what is left of them."""
        from layercrawl.demo.project import HOPS, create_demo

        create_demo(Path(path).expanduser())
        project = cls(path, reporter=reporter)
        status = project.status()
        for _ in range(HOPS - status["hops"] + bool(status["open_hop"])):
            project.hop(on_hop=on_hop)
        return project

    @staticmethod
    def schema() -> dict[str, Any]:
        """The JSON Schema of `layercrawl.yaml`, with the connectors and samplers that are installed."""
        from layercrawl.config.schema import config_schema

        return config_schema()

    def check(self) -> dict[str, int]:
        """Raise ConfigError for all that can be found wrong without a request. Returns each layer's number of seeds."""
        with self._open() as space:
            seeds = space.checked_seeds()
            sources_of(space, list(space.config.layers))
            space.check_tables()
            has_cypher = any(
                rules.accounts or rules.messages or rules.edges for rules in space.blueprint.filters.values()
            )
            if has_cypher or space.server is None:
                space.marker.load()
                space.upkeep.examine_filters(warn=bool(space.blueprint.crawled))
            check_samplers(space)
            layers = [layer_of(key) for key in {seed.key for seed in seeds}]
            layers += [
                name
                for name in space.config.layers
                for _ in written_seeds(space.config, space.blueprint.naming, name)[0]
            ]
            return {layer: layers.count(layer) for layer in (*space.config.layers, *sorted(set(layers)))}

    def statements(self) -> dict[str, str]:
        """The Cypher that this config's rules, filters and samplers come to, by title."""
        with self._open() as space:
            blueprint = space.blueprint
            return {
                f"{name}: {title}": text
                for name in space.config.layers
                for title, text in list_statements(
                    [slot.sampler for slot in slots_of(space.config) if name in slot.layers],
                    blueprint.criteria[name],
                    blueprint.all_rule_sets(name),
                )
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
                Matching(space).keep_current()
            upcoming = expected(selector, Scope(layers, hand_coded), space)
            if file:
                rows = {name: candidates(name, each.accounts, space) for name, each in upcoming.items()}
                for name in layers if profiles else ():
                    add_profiles(space, name, rows[name])
                coding.hand_out(file, [row for each in rows.values() for row in each])
            return upcoming

    def plan(
        self,
        layer: str | None = None,
        *,
        budget: str | float,
        goal: str = "centrality",
        graph: str | None = None,
        nodes: int = 100_000,
        page: int | None = None,
        rate: float | None = None,
    ) -> "Plan":
        """Rank the samplers for this layer's API, a budget such as "6h" and a goal, by simulation."""
        from layercrawl.crawl.planning import plan

        with self._open() as space:
            layers = _chosen(layer, list(space.config.layers)) or list(space.config.layers)
            if len(layers) != 1:
                raise ConfigError(f"Name a layer with --layer. {suggestion('', layers)}")
            return plan(space, layers[0], budget, goal, graph=graph, nodes=nodes, page=page, rate=rate)

    def run(self, *, wait: bool = False, on_hop: OnHop | None = None) -> RunReport:
        """Hop until a stop condition holds. With none set, fetch the seeds only. `wait` sits out a paused layer."""
        hops: list[HopReport] = []

        def collect(hop: HopReport) -> None:
            hops[:] = [*(earlier for earlier in hops if earlier.hop != hop.hop), hop]
            if on_hop:
                on_hop(hop)

        while True:
            report = self._run_through_crashes(collect)
            waiting = {layer: until for hop in report.hops for layer, until in hop.waiting.items()}
            if not (wait and waiting):
                return replace(report, hops=hops)
            now = datetime.now(UTC)
            until = min(until or now + timedelta(seconds=RETRY_AFTER_PAUSE) for until in waiting.values())
            with self._reporter.progress(f"Waiting until {until.astimezone():%H:%M} to try again"):
                time.sleep(max(0, (until - now).total_seconds()))

    def refresh(self, layer: Layers = None, *, older_than: str | float, on_hop: OnHop | None = None) -> HopReport:
        """Read again the accounts that were fetched longer ago than this, such as "7d", and their new messages."""
        seconds = 0 if str(older_than) in ("0", "0s", "0d") else read_seconds(older_than, "--older-than")
        return self._again(layer, "refresh", partial(again.refreshing, older_than=seconds), on_hop)

    def retry(self, layer: Layers = None, *, missing: bool = False, on_hop: OnHop | None = None) -> HopReport:
        """Try the failed accounts again; with `missing`, also those that were missing or private."""
        states = ["failed", "missing", "private"] if missing else ["failed"]
        return self._again(layer, "retry", partial(again.retrying, states=states), on_hop)

    def import_file(
        self,
        path: File,
        layer: str | None = None,
        *,
        username: str | None = None,
        timezone: str | None = None,
        columns: Mapping[str, str] | None = None,
    ) -> "ImportReport":
        """Add another program's export, an edge list or GraphML, recognised by its content."""
        from layercrawl.crawl.importing import import_file

        with self._open() as space:
            hints = {"username": username, "timezone": timezone, "columns": columns}
            report = import_file(space, Path(path).expanduser(), layer, hints)
            Matching(space).keep_current()
            return report

    def rebuild(self) -> dict[str, int]:
        """Make the graph anew from the archive, by today's rules and filters. Returns its totals."""
        with self._open() as space:
            space.take_for_crawling()
            if space.journal.last() is None:
                raise LayercrawlError(
                    f"{space.journal.store.path} holds no crawl, so there is nothing to rebuild from."
                )
            space.blueprint.rule_fingerprints()  # whatever is wrong with rules or tables shows before the graph is gone
            space.check_tables()
            self._reporter.note("Rebuilding. Changes made directly in Neo4j are not in the archive, and are dropped.")
            with space.graph_held_still():
                space.erase_graph()
                space.upkeep.bring_up_to_date(to_crawl=True)
            return space.database.rows("read/totals")[0]

    def db_start(self) -> ServerState | None:
        """Start the project's Neo4j now, and bring its graph up to date."""
        with self._open() as space:
            server = _local(space)
            space.graph_to_read()
            return server.running()

    def db_status(self) -> ServerState | None:
        """Where the project's Neo4j runs, if it does."""
        with self._open() as space:
            return _local(space).running()

    def db_stop(self) -> bool:
        """Stop the project's Neo4j. Returns whether it was running."""
        with self._open() as space:
            space.take_for_crawling()
            return _local(space).stop()

    def _run_through_crashes(self, on_hop: OnHop) -> RunReport:
        """The project's own Neo4j is started again if it dies, unless it does so time after time."""
        crashes: list[float] = []
        while True:
            with self._open() as space:
                try:
                    with self._crawl(space, list(space.config.layers), None, on_hop) as (crawl, coded):
                        return crawl.run(coded)
                except ConnectionLost:
                    crashes = [*(at for at in crashes if at > time.monotonic() - 3600), time.monotonic()]
                    if space.server is None or space.server.running() or len(crashes) > RESTARTS_AN_HOUR:
                        raise
            self._reporter.note("Neo4j has stopped, and is started again. Nothing fetched is lost.")

    def _again(self, layer: Layers, kind: str, plan: Callable[..., Any], on_hop: OnHop | None) -> HopReport:
        with self._open() as space:
            layers = _chosen(layer, list(space.config.layers)) or list(space.config.layers)
            with self._crawl(space, layers, None, on_hop, selects=False) as (crawl, _):
                sources = {name: crawl.selector.sources[name] for name in layers}
                return crawl.again(layers, kind, partial(plan, space.database, sources))

    def _selector(
        self, space: Workspace, layers: list[str], coding: Coding, include: File | None
    ) -> tuple[Selector, list[str]]:
        """Makes the project ready to crawl. Also returns the layers whose candidates have been coded by hand."""
        space.take_for_crawling()
        space.checked_seeds()
        ledger = Ledger(space.journal)
        unfinished = ledger.open_layers()
        sources = sources_of(space, [name for name in space.config.layers if name in layers or name in unfinished])
        hand_coded = coding.take_back(Path(include).expanduser() if include else None)
        space.check_tables()  # whatever is wrong with the tables shows before Neo4j starts
        with space.graph_held_still():
            space.upkeep.bring_up_to_date(to_crawl=True)
        check_samplers(space)
        for name, each in sources.items():
            if space.blueprint.criteria[name].has("profiles"):
                each.gate = Gate(name, space.blueprint, space.database)
            if space.blueprint.forgotten.hashes:
                each.screen = partial(screened, name, space.blueprint)
            if name in ledger.pending():
                each.excluded = set(map(id_of, space.database.rows("read/excluded", layer=name)[0]["keys"]))
        has_picks = space.blueprint.annotations.has_picks()
        return Selector(space, sources, has_picks=has_picks), hand_coded

    @contextmanager
    def _crawl(
        self, space: Workspace, layers: list[str], include: File | None, on_hop: OnHop | None, *, selects: bool = True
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
        coding.close(layers if selects else [])
        space.upkeep.report_unreadable()
        space.upkeep.examine_filters(warn=True)
        if (web := space.blueprint.naming.web) and (
            short := space.database.rows("read/untraced", layer=web)[0]["keys"]
        ):
            self._reporter.note(missing_ties(space, web, len(short)))


def _chosen(layer: Layers, known: list[str]) -> list[str]:
    """In the config's order, so that the order of the arguments changes no sample."""
    names = listed(layer)
    for name in names:
        if name not in known:
            raise unknown_layer(name, known)
    return [name for name in dict.fromkeys(known) if name in names]


def _local(space: Workspace) -> LocalServer:
    if space.server is None:
        raise space.source.error(
            ("neo4j", "uri"), "this project uses a server of your own, which `db` does not manage."
        )
    return space.server
