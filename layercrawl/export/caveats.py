"""What the crawl has left open, and whoever reads its results should know."""

from collections.abc import Iterator

from layercrawl.archive.ledger import Ledger
from layercrawl.graph.cut import Cut
from layercrawl.reporting import counted
from layercrawl.workspace import Workspace


def missing_ties(space: Workspace, layer: str, untraced: int) -> str:
    if layer == space.blueprint.naming.web:
        return f"{layer}: ties are missing for {counted(untraced, 'short link')}. See `expand_short_links`."
    return f"{layer}: ties are missing for {counted(untraced, 'linked message')} of unknown author."


def crawl_caveats(space: Workspace, cut: Cut) -> Iterator[str]:
    for name, number in Ledger(space.journal).pending().items():
        yield f"The crawl is unfinished: {name} has {counted(number, 'account')} pending."
    for name, layer in space.config.layers.items():
        if cut.layer and name not in cut.layer:
            continue
        if untraced := space.database.rows("read/untraced", layer=name)[0]["keys"]:
            yield missing_ties(space, name, len(untraced))
        window = space.config.window_of(layer)
        if not (window.admits(cut.since) and window.admits(cut.until)):
            yield f"{name}: this time window reaches beyond the `window` that was collected."
