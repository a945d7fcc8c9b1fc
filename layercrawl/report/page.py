"""Puts the report together."""

from base64 import b64encode
from hashlib import sha256
from importlib.metadata import version
from itertools import accumulate, cycle
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from layercrawl.archive.ledger import Ledger
from layercrawl.export.caveats import crawl_caveats
from layercrawl.export.sheets import legible
from layercrawl.files import replacing
from layercrawl.graph.cut import Cut
from layercrawl.graph.reader import Reader
from layercrawl.graph.status import count_fetched_messages, count_rejections
from layercrawl.report import charts, figures
from layercrawl.report.charts import Line, chart
from layercrawl.report.collection import Collection, read_collection
from layercrawl.report.drawing import drawing
from layercrawl.reporting import counted
from layercrawl.workspace import Workspace

ASSETS = Path(__file__).with_name("assets")
# The first seven stay apart under the common kinds of colour blindness.
COLOURS = (
    *("#1f78b4", "#d55e00", "#009e73", "#cc79a7", "#e6a700", "#56b4e9", "#5d3a9b"),
    *("#8c564b", "#7f9a1f", "#c2185b", "#00838f", "#37474f", "#f48c6b", "#9c8fd9"),
)
NEUTRAL = "#9aa3ad"


def write_report(space: Workspace, path: Path, by: str | None) -> None:
    database, ledger = space.graph_to_read(), Ledger(space.journal)
    with space.reporter.progress("Making the report") as advance:
        collection = read_collection(database, space.journal.store.project_id, by, advance)
        stored = set(collection.accounts["layer"])
        layers = [name for name in dict.fromkeys([*space.config.layers, *sorted(stored)]) if name in stored]
        colours = dict(zip(layers, cycle(COLOURS)))
        groups = _groups(collection, by, layers) if by else None
        network = drawing(collection, Reader(database, Cut())) | {
            "layers": list(colours.items()),
            "groups": groups and list(groups["colours"].items()),
            "hops": ledger.last_hop(),
        }
        script = "".join((ASSETS / name).read_text(encoding="utf-8") for name in ("layout.js", "view.js", "panel.js"))
        page = _template().render(
            name=space.name,
            version=version("layercrawl"),
            span=ledger.span(),
            caveats=list(crawl_caveats(space, Cut())),
            messages=count_fetched_messages(database, Cut()),
            rejections=count_rejections(database, space.blueprint.edge_filtered),
            colours=colours,
            groups=groups,
            network=network,
            script=Markup(script),
            script_hash=b64encode(sha256(script.encode()).digest()).decode(),
            **_figures(collection, colours, ledger.last_hop()),
        )
    with replacing(path) as file:
        file.write(page)


def _figures(collection: Collection, colours: dict[str, str], hops: int) -> dict[str, Any]:
    everyone, kept, layers = collection.accounts, collection.kept, list(colours)
    fetched = kept[kept["is_fetched"]]
    growth = figures.growth(everyone, layers, hops)
    totals = [
        Line(f"{layer}, {what}", colours[layer], list(enumerate(accumulate(numbers))), what == "fetched")
        for layer, counts in growth.items()
        for what, numbers in counts.items()
    ]

    def degrees(accounts: Any, column: str) -> charts.Chart | None:
        tails = ((layer, figures.tail_shares(own[column])) for layer, own in accounts.groupby("layer"))
        return chart([Line(layer, colours[layer], points) for layer, points in tails], is_log=True)

    return {
        "hops": hops,
        "accounts": len(kept),
        "fetched": len(fetched),
        "ties": len(collection.ties),
        "self_loops": collection.self_loops,
        "actors": len(collection.actors),
        "coverage": {layer: figures.coverage(everyone[everyone["layer"] == layer]) for layer in layers},
        "flows": figures.matrix(collection, "layer", layers),
        "kinds": figures.flows_by_kind(collection),
        "growth": growth,
        "growth_chart": chart(totals),
        "saturation_chart": chart([Line("found for each fetched", "#28323c", figures.saturation(growth))]),
        "in_chart": degrees(kept, "in_degree"),
        "out_chart": degrees(fetched, "out_degree"),
        "top_in": figures.top(kept, "in_degree"),
        "top_out": figures.top(kept, "out_degree"),
        "gaps": figures.gaps(everyone),
    }


def _groups(collection: Collection, by: str, layers: list[str]) -> dict[str, Any]:
    accounts = collection.accounts
    named = set(accounts["group"].dropna())
    names = figures.fold_groups(accounts)
    cells = dict(iter(accounts.groupby(["group", "layer"])))
    return {
        "by": by,
        "colours": {name: colour if name in named else NEUTRAL for name, colour in zip(names, cycle(COLOURS))},
        # A layer on which a group has no account is a gap too, and keeps its row.
        "coverage": {
            name: {layer: figures.coverage(cells.get((name, layer), accounts[:0])) for layer in layers}
            for name in names
        },
        "matrix": figures.matrix(collection, "group", names),
    }


def _template() -> Any:
    environment = Environment(
        loader=FileSystemLoader(ASSETS),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: legible(value) if type(value) is str else value,
    )
    environment.filters |= {"number": _number, "counted": counted}
    environment.globals |= {"frame": charts, "outcomes": figures.OUTCOMES}
    return environment.get_template("report.html")


def _number(value: float) -> str:
    return f"{value:,.0f}" if value == int(value) or abs(value) >= 100 else f"{value:.3g}"
