"""Everything that one command opens in a project's folder, each part when it is first needed."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from filelock import BaseFileLock, FileLock, Timeout

from layercrawl.archive.journal import Journal
from layercrawl.archive.store import Store
from layercrawl.config.annotations import FILES
from layercrawl.config.loader import load_config
from layercrawl.config.seeds import Seed
from layercrawl.errors import ConfigError, LayercrawlError
from layercrawl.graph.database import Database, connect_to_local, connect_to_own
from layercrawl.graph.lookup import Lookup
from layercrawl.graph.marker import Marker
from layercrawl.matching.decisions import FILE_NAME, DecisionFile
from layercrawl.replay.blueprint import Blueprint
from layercrawl.replay.upkeep import Upkeep
from layercrawl.reporting import Reporter
from layercrawl.sampling.slots import slots_of
from layercrawl.server.local import LocalServer

ARCHIVE = "archive.sqlite"
SCRATCH = ".layercrawl"


class Workspace(ExitStack):
    def __init__(self, folder: Path, reporter: Reporter) -> None:
        super().__init__()
        self.folder = folder
        self.reporter = reporter
        self.config, self.source = load_config(folder)
        self._is_taken = False

    @property
    def name(self) -> str:
        return self.config.name or self.folder.name

    @cached_property
    def scratch(self) -> Path:
        (self.folder / SCRATCH).mkdir(mode=0o700, exist_ok=True)
        return self.folder / SCRATCH

    @cached_property
    def journal(self) -> Journal:
        store = Store(self.folder / ARCHIVE, FileLock(self.scratch / "archive.lock"))
        return Journal(self.enter_context(closing(store)))

    @cached_property
    def blueprint(self) -> Blueprint:
        return Blueprint(self.config, self.source, self.journal, self.reporter.note)

    @cached_property
    def server(self) -> LocalServer | None:
        settings = self.config.neo4j
        return (
            None
            if settings.uri
            else LocalServer(self.scratch / "neo4j", settings.idle_timeout, settings.memory, self.reporter)
        )

    @cached_property
    def database(self) -> Database:
        return self.enter_context(
            closing(connect_to_local(self.server) if self.server else connect_to_own(self.config.neo4j))
        )

    @cached_property
    def marker(self) -> Marker:
        return Marker(self.database, self.journal.store.project_id, self._writing, is_local=self.server is not None)

    @cached_property
    def upkeep(self) -> Upkeep:
        return Upkeep(self.journal, self.blueprint, self.source, self.database, self.marker, self.reporter)

    @cached_property
    def lookup(self) -> Lookup:
        return Lookup(self.graph_to_read(), self.config, self.blueprint.naming)

    @cached_property
    def _writing(self) -> BaseFileLock:
        # Held for each write to the graph. Shared by this command's threads, so that one can hold it for another.
        return FileLock(self.scratch / "graph.lock", thread_local=False, poll_interval=0.01)

    def checked_seeds(self) -> list[Seed]:
        """The seeds, once the config has proved fit to crawl."""
        if not self.config.layers:
            raise self.source.error(
                ("layers",), "no layer is defined. Add one, such as `telegram: {connector: telegram}`."
            )
        self.blueprint.check_languages()
        return self.blueprint.seeds

    def read_the_archive_anew(self) -> None:
        for name in ("blueprint", "upkeep", "lookup"):
            vars(self).pop(name, None)

    def recorded_config(self) -> dict[str, Any]:
        """With the text of each `cypher` sampler, which may be in a file."""
        record = self.config.for_the_record(self.source.variables)
        with suppress(ValueError):
            queries = {slot.name: text for slot in slots_of(self.config) if (text := slot.sampler.check(self.folder))}
            record |= {"queries": queries} if queries else {}
        return record

    def erase_graph(self) -> None:
        """The project's own server goes with all its files, and starts anew when it is next needed."""
        if self.server:
            self.server.erase()
            for name in ("database", "marker"):
                vars(self).pop(name, None)
        else:
            self.marker.load()
            with self.reporter.progress("Clearing the graph"):
                self.marker.erase_graph()
        self.read_the_archive_anew()

    def check_tables(self) -> None:
        """Those that lie over the graph."""
        self.blueprint.annotation_fingerprint()
        DecisionFile(self.folder, self.blueprint.naming).read()

    def check_output(self, file: Path) -> None:
        if not file.parent.is_dir():
            raise ConfigError(f"{file}: there is no folder {file.parent}. Create it first.")
        named = (text.replace("\\", "/").partition("#")[0] for text in self.source.texts if file.name in text)
        if any(
            (self.folder / Path(name).expanduser()).resolve() == file.resolve() for name in (*named, *FILES, FILE_NAME)
        ):
            raise ConfigError(f"{file}: the project reads this file. Choose another name.")

    def take_for_crawling(self) -> None:
        """One command at a time adds to the archive."""
        try:  # patient enough to outlast another command's glance at the lock
            self.enter_context(FileLock(self.scratch / "crawl.lock", timeout=2))
        except Timeout:
            raise LayercrawlError(
                f"Another hop, run, match or rebuild is at work in {self.folder}. Wait for it, or stop it with Ctrl-C."
            ) from None
        self._is_taken = True

    @contextmanager
    def graph_held_still(self) -> Iterator[None]:
        """No other command writes to the graph meanwhile. A running crawl goes on fetching."""
        try:
            self._writing.acquire(timeout=0.5)
        except Timeout:
            with self.reporter.progress("Waiting for another command to finish writing"):
                self._writing.acquire()
        try:
            yield
        finally:
            self._writing.release()

    def graph_to_read(self) -> Database:
        """The database, up to date unless a crawl, or this command as one, is seeing to that."""
        if self._is_taken:
            return self.database
        if not self._is_being_crawled():
            with self.graph_held_still():
                if not self._is_being_crawled():
                    self.upkeep.bring_up_to_date(to_crawl=False)
                    return self.database
        self.reporter.note("A crawl is running in this project; this is the graph so far.")
        self.marker.load()
        return self.database

    def _is_being_crawled(self) -> bool:
        try:
            with FileLock(self.scratch / "crawl.lock", timeout=0.2):
                return False
        except Timeout:
            return True
