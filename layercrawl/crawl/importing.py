"""Imports a file whole: it is read as a layer's source would be, and archived as a hop of its own."""

import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from hashlib import file_digest, sha256
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from typing import Any

from msgspec.structs import replace
from pydantic import ValidationError

from layercrawl import tables
from layercrawl.archive.ledger import Ledger
from layercrawl.config.models import Config, Layer
from layercrawl.connectors.base import IMPORT, Context, LocalConnector, Page, Task, Unmetered
from layercrawl.connectors.edgelist import EdgeListConnector, EdgeListSettings
from layercrawl.connectors.graphml import is_graphml
from layercrawl.connectors.skipped import Skipped
from layercrawl.errors import ConfigError, LayercrawlError
from layercrawl.importing.dataset import DatasetConnector, DatasetSettings
from layercrawl.importing.formats import Export, recognise
from layercrawl.naming import Naming, misspelt_layer
from layercrawl.privacy.screening import screened
from layercrawl.replay.blueprint import Blueprint
from layercrawl.values import explain
from layercrawl.workspace import Workspace

PAGES_PER_ROUND = 4  # accounts' names are joined at the end of each, in one transaction


@dataclass(frozen=True)
class ImportReport:
    format: str
    layer: str
    hop: int | None  # None if all of it had been imported before
    accounts: int  # whose posts or ties the file holds
    skipped: Skipped
    added: dict[str, int]  # accounts, messages, edges


def import_file(space: Workspace, path: Path, layer: str | None, hints: dict[str, Any]) -> ImportReport:
    try:
        settings = DatasetSettings.model_validate({"type": "dataset", "path": str(path), **hints})
    except ValidationError as error:
        raise ConfigError("\n".join(f"--{each['loc'][0]}: {explain(each)}" for each in error.errors())) from None
    export = recognise(path, settings.hints)
    kind = export.format if export else "GraphML" if is_graphml(path) else "edge list"
    name, config = _with_layer(space, layer, export)
    space.take_for_crawling()
    ledger, journal = Ledger(space.journal), space.journal
    if (hop := ledger.open_hop()) and "import" not in next(journal.latest("hop")).data:
        raise LayercrawlError(f"Hop {hop} is unfinished. Run `layercrawl hop` first.")
    with tempfile.TemporaryDirectory(dir=space.scratch, prefix="import-") as scratch:
        naming, window = (
            Naming(space.blueprint.naming.platforms | config.platforms()),
            config.window_of(config.layers[name]),
        )
        context = Context(name, Path(), Path(scratch), naming, window, "out", space.reporter, {}, can_fall_back=False)
        source: DatasetConnector | EdgeListConnector = DatasetConnector(settings, context)
        if export is None:
            source = EdgeListConnector(EdgeListSettings(type="edgelist", path=str(path)), context)
            source.skipped = Skipped()
        source.prepare()
        if hop:  # an import that was cut off
            journal.add("hop_end", hop, {})
        with space.graph_held_still():
            space.upkeep.bring_up_to_date(to_crawl=True)
            space.upkeep.record_seeds()
        before, hop = space.database.rows("read/totals")[0], ledger.last_hop() + 1
        with tables.existing_file(path).open("rb") as file:
            about = {
                "file": path.name,
                "format": kind,
                "layer": name,
                "sha256": file_digest(file, "sha256").hexdigest(),
            }
        record = space.recorded_config() | config.for_the_record(space.source.variables)
        opening = {"config": record, "version": version("layercrawl"), "totals": before, "scope": {"layers": []}}
        with space.reporter.progress(f"Archiving {path.name}") as advance:
            accounts = _archive(source, space, config, hop, opening | {"import": about}, advance)
    is_new = ledger.last_hop() == hop
    if is_new:
        journal.add("hop_end", hop, {})
    space.read_the_archive_anew()
    with space.graph_held_still():
        space.upkeep.bring_up_to_date(to_crawl=True)
    added = {what: max(0, now - before[what]) for what, now in space.database.rows("read/totals")[0].items()}
    return ImportReport(kind, name, hop if is_new else None, accounts, source.skipped or Skipped(), added)


def _with_layer(space: Workspace, layer: str | None, export: Export | None) -> tuple[str, Config]:
    """The config as it is recorded. A layer that it lacks needs no entry."""
    config, known = space.config, space.blueprint.layers
    naming, platforms = space.blueprint.naming, export.platforms if export else ()
    if layer is None and len(platforms) != 1 and (platforms or len(known) != 1):
        raise ConfigError("This file could be on several layers. Name one with --layer.")
    name = naming.layer_for(layer or (platforms[0] if platforms else next(iter(known))))
    if name not in known and (problem := misspelt_layer(name, list(known))):
        raise ConfigError(f"--layer: {problem}")
    own = known.get(name) or Layer()
    if name not in known and platforms and not Naming({name: own.platform_of(name)}).platform(name):
        own = Layer(platform=platforms[0])
    if (other := naming.layer_for(own.platform_of(name))) != name and other in known:
        raise ConfigError(f'--layer: {own.platform_of(name)} has the layer "{other}" already. Import into that.')
    try:
        Config.model_validate({"layers": {name: {}}})
    except ValidationError:
        raise ConfigError(f'--layer: "{name}" cannot name a layer. Use letters, digits, "_" and "-".') from None
    return name, config.model_copy(update={"layers": config.layers | {name: own}})


def _archive(
    source: LocalConnector[Any],
    space: Workspace,
    config: Config,
    hop: int,
    opening: dict[str, Any],
    advance: Callable[[int], None],
) -> int:
    """Pages that the archive has already are passed over. Returns the number of accounts."""
    layer, label = source.context.layer, f"import: {opening['import']['file']}"
    known, waiting, accounts = Ledger(space.journal).imported_pages(layer), list[Page](), 0

    blueprint = Blueprint(config, space.source, space.journal, space.reporter.note)  # the layer may be new

    def store() -> None:
        space.journal.add_imported(hop, None if Ledger(space.journal).last_hop() == hop else opening, layer, waiting)
        waiting.clear()

    for page in _pages(source):
        accounts += len(page.outcomes)
        advance(len(page.outcomes))
        if (digest := sha256(page.body).hexdigest()) not in known:
            as_imported = {"task": Task([], IMPORT), "next": None, "scope": {"digest": digest}}
            page = replace(page, connector=source.settings.type, source=label, **as_imported)
            waiting.append(screened(layer, blueprint, page) if blueprint.forgotten.hashes else page)
        if len(waiting) == PAGES_PER_ROUND:
            store()
    if waiting:
        store()
    return accounts


def _pages(source: LocalConnector[Any]) -> Iterator[Page]:
    with source.reading():
        names = source.accounts()
        while some := list(islice(names, source.accounts_per_task)):
            task: Task | None = Task(some, source.first_part)
            while task:
                yield (page := source.read(task, Unmetered()))
                task = page.next
