"""Everything that a methods section may say, from the archive's record and the graph's counts."""

from collections import Counter
from typing import Any

from layercrawl.archive.journal import REFRESH, Entry
from layercrawl.archive.ledger import Ledger
from layercrawl.config.changes import changes
from layercrawl.connectors.base import SEARCH
from layercrawl.crawl import reports
from layercrawl.errors import LayercrawlError
from layercrawl.naming import layer_of
from layercrawl.workspace import Workspace


def collection_record(space: Workspace) -> dict[str, Any]:
    journal, ledger = space.journal, Ledger(space.journal)
    if not (openings := list(journal.latest("hop"))[::-1]):
        raise LayercrawlError("Nothing has been collected yet, so there are no methods to describe.")
    database, current = space.graph_to_read(), space.recorded_config()
    if space.upkeep.is_outdated:
        raise LayercrawlError("The graph was made by earlier parser rules. Run `layercrawl rebuild` first.")
    endings = {entry.hop: entry.data for entry in journal.latest("hop_end")}
    hops = [
        _hop(space, opening, before, endings.get(opening.hop))
        for before, opening in zip([None, *openings], openings, strict=False)
    ]
    # Filters and rules hold for all that is stored, so it is today's that have made the graph.
    applied = {
        name: {
            "filter": space.blueprint.filters[name].model_dump(mode="json", exclude_defaults=True),
            "parser": layer.parser.model_dump(mode="json", by_alias=True, exclude_defaults=True),
        }
        for name, layer in space.blueprint.layers.items()
    }
    since_then = [
        each for each in changes(openings[-1].data["config"], current) if ".filter" in each or ".parser" in each
    ]
    matchings = journal.store.rows(
        "SELECT kind, mode, size, hop FROM matchings WHERE pairs NOTNULL AND (size OR mode NOTNULL)"
    )
    actors = database.rows("actors/totals")[0]
    return {
        "name": space.name,
        "seeds": dict(Counter(map(layer_of, {seed.key for seed in space.blueprint.recorded_seeds}))),
        "hops": hops,
        "applied": applied,
        "changed_since_the_last_hop": since_then,
        "graph": reports.status(database, ledger, list(space.blueprint.layers), space.blueprint.edge_filtered)[
            "layers"
        ],
        "rejected": database.rows("read/rejections"),
        "gaps": database.rows("read/reasons"),
        "pending": ledger.pending(),
        "actors": {"actors": actors["actors"], "accounts": dict(actors["sources"])},
        "matchings": [dict(zip(("kind", "mode", "links", "after_hop"), row, strict=True)) for row in matchings],
        "codings": len(journal.codings()),
        "stops": journal.events("stop"),
        "erasures": journal.events("forget"),
    }


def _hop(space: Workspace, opening: Entry, before: Entry | None, ending: dict[str, Any] | None) -> dict[str, Any]:
    ledger, hop, rows = Ledger(space.journal), opening.hop, space.journal.store.rows
    started, ended = rows(
        "SELECT min(at), max(at) FROM entries WHERE hop = ? AND type NOT IN ('seeds', 'copies')", hop
    )[0]
    samplers = rows("SELECT layer, slot, accounts FROM selected WHERE hop = ?", hop)
    is_refresh = rows("SELECT 1 FROM tasks WHERE hop = ? AND sampler = ? LIMIT 1", hop, REFRESH)
    layers = {
        name: {
            "outcomes": dict(report.states),
            "requests": report.requests,
            "truncated": len(report.cut_short),
            "opted_out": report.opted_out,
            "searches": [query for query, _ in ledger.outcomes(hop, name, SEARCH)],
            "selected_by": {slot: count for layer, slot, count in samplers if layer == name},
        }
        for name, report in reports.layer_reports(ledger, hop).items()
    }
    return {
        "hop": hop,
        "kind": "import"
        if "import" in opening.data
        else "refresh"
        if is_refresh
        else opening.data.get("kind", "crawl"),
        "started": started,
        "ended": None if ending is None else ended,
        "version": opening.data["version"],
        "layers": layers,
        "import": opening.data.get("import"),
        "stopped": ending,
        "changes": list(changes(before.data["config"], opening.data["config"])) if before else [],
        "config": opening.data["config"],
    }
