"""The commands that show a collection or write it out."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from layercrawl.cli.shell import FILE, cli, complete_layer, layers_option, project, say

if TYPE_CHECKING:
    from layercrawl.graph.queries import Table


@cli.command()
@click.option("--json", "as_json", is_flag=True, help="For programs.")
def status(as_json: bool) -> None:
    """Count accounts, messages, edges and requests, by layer and hop.

    layercrawl status
    layercrawl status --json
    """
    from layercrawl.cli import formats
    from layercrawl.cli.summaries import status_table
    from layercrawl.reporting import counted

    counts = project().status()
    if as_json:
        formats.print_json(counts)
        return
    unfinished = ", the last of them unfinished" if counts["open_hop"] else ""
    say([f"{counts['name']}: {counted(counts['hops'], 'hop')}{unfinished}"])
    for name, layer in counts["layers"].items():
        say(["", name])
        formats.print_table(status_table(layer))


def _complete_saved(_: click.Context, __: click.Parameter, start: str) -> list[str]:
    from layercrawl.saved import saved_queries

    return [name for name in saved_queries() if name.startswith(start)]


@cli.command()
@click.argument("cypher", required=False)
@click.option("--saved", metavar="NAME", shell_complete=_complete_saved, help="Run this saved query.")
@click.option("--param", "-p", "given", multiple=True, metavar="NAME=VALUE", help="A parameter. Repeat it for more.")
@click.option("--list", "lists", is_flag=True, help="List the saved queries.")
@click.option("--show", is_flag=True, help="With --saved: print its Cypher, to paste into Neo4j Browser.")
@click.option("--format", "form", type=click.Choice(["table", "csv", "json"]), default="table")
@click.option("--write", is_flag=True, help="Allow changes. They are not archived, and `rebuild` drops them.")
def query(
    cypher: str | None, saved: str | None, given: tuple[str, ...], lists: bool, show: bool, form: str, write: bool
) -> None:
    """Run a Cypher query, or a saved one.

    layercrawl query --list
    layercrawl query --saved top_amplifiers --param layer=telegram --param limit=10
    layercrawl query --saved path_from_seed --param account=https://t.me/tagesschau
    layercrawl query "MATCH (a:Account) RETURN a.state, count(*)" --format csv
    """
    from layercrawl.graph.queries import Table
    from layercrawl.saved import browser_command, saved_queries, saved_query

    if show:
        if not saved:
            raise click.UsageError("--show needs --saved NAME.")
        chosen = saved_query(saved)
        first = [f"// Run this first: {browser_command(chosen.parameters)}"] if chosen.parameters else []
        say([*first, chosen.text.strip()])
        return
    if lists:
        rows = [[name, each.title, ", ".join(each.parameters)] for name, each in saved_queries().items()]
        table = Table(["name", "answers", "parameters"], rows)
    else:
        parameters = dict(_parameter(each, as_text=bool(saved)) for each in given)
        table = project().table(cypher, parameters, saved=saved, write=write)
    _print(table, form)


def _parameter(written: str, *, as_text: bool) -> tuple[str, Any]:
    name, has_value, value = written.partition("=")
    if not has_value:
        raise click.UsageError(f'--param: write "{written}" as NAME=VALUE.')
    try:
        return name, value if as_text else json.loads(value)
    except ValueError:
        return name, value


@cli.command()
@click.option("--open/--no-open", "opens", default=True, help="Open a web browser, or only print the address.")
def browser(opens: bool) -> None:
    """Open Neo4j Browser on the project, logged in and with the saved queries.

    layercrawl browser
    """
    login = project().browser()
    say([f"Neo4j Browser: {login.url}", f"User: {login.user}", f"Password: {login.password or 'as in your config'}"])
    if opens and sys.stdout.isatty() and login.open() and login.shortcut:
        say(
            ["It opens logged in. Press ▶ to draw the network; the saved queries are under the star."],
            err=True,
        )


@cli.command()
@click.argument("file", type=FILE)
@click.option("--level", type=click.Choice(["accounts", "messages", "actors"]), help="What the nodes are.")
@click.option("--shared", type=click.Choice(["urls", "domains", "hashtags"]), help="Tie those who posted the same.")
@click.option("--min-shared", metavar="N", help="With --shared: only pairs that have this many in common.")
@click.option("--table", type=click.Choice(["accounts", "messages"]), help="A flat table in place of a network.")
@layers_option("Only this layer.")
@click.option("--kind", multiple=True, metavar="KIND", help="Only edges of this kind. Repeat it for more.")
@click.option("--hop", metavar="N", help="Only what had been found by the end of this hop.")
@click.option("--since", metavar="DATE", help="Only edges and messages from this day on.")
@click.option("--until", metavar="DATE", help="Only edges and messages up to and including this day.")
@click.option("--fetched", is_flag=True, help="Only nodes that were fetched.")
@click.option("--rejected", is_flag=True, help="Also what filters reject, marked as such.")
@click.option("--ids-only", is_flag=True, help="No content, for platforms that forbid sharing it.")
@click.option("--pseudonymise", is_flag=True, help="Keyed hashes in place of keys and names, and no text or URL.")
@click.option("--keep", multiple=True, metavar="COLUMN", help="With either: keep this column, such as your own coding.")
@click.option("--sampled", is_flag=True, help="Only the accounts and ties that the samplers chose.")
@click.option("--per-layer", is_flag=True, help="A file for each layer.")
def export(file: Path, per_layer: bool, **options: Any) -> None:
    """Write a network or a table, for Gephi, R, Excel or Python.

    The extension chooses the format. Networks: .graphml, .gexf (with time), .csv (Gephi's node and edge tables),
    .parquet and .mpx (multinet). Tables: .csv, .xlsx and .parquet.

    layercrawl export network.graphml
    layercrawl export march.gexf --layer telegram --kind forward --since 2026-03-01 --until 2026-03-31
    layercrawl export actors.mpx --level actors --fetched
    layercrawl export outlets.graphml --shared domains --min-shared 3
    layercrawl export messages.xlsx --table messages
    """
    from layercrawl.cli.summaries import export_lines

    exports = project().export_per_layer(file, **options) if per_layer else [project().export(file, **options)]
    say([line for exported in exports for line in export_lines(exported)] or ["There is no layer to export yet."])


@cli.command()
@click.argument("file", type=FILE, required=False)
@click.option("--by", metavar="PROPERTY", help="Also compare the groups that this property of accounts makes.")
def report(file: Path | None, by: str | None) -> None:
    """Write an interactive report as one HTML file, which works offline.

    layercrawl report
    layercrawl report parties.html --by party
    """
    say([f"Wrote {project().report(file, by=by)}. Open it in a web browser."])


@cli.command()
@click.argument("name", metavar="[PROPERTY]", default="degree")
@click.option("--layer", shell_complete=complete_layer, help="Whose walk, if there are several.")
@click.option("--burn-in", type=click.IntRange(0), default=0, metavar="N", help="Leave out the first N visits.")
@click.option("--reported", metavar="PROPERTY", help="Estimate degrees from this count of every neighbour seen.")
@click.option("--format", "form", type=click.Choice(["table", "csv", "json"]), default="table")
def estimate(name: str, layer: str | None, burn_in: int, reported: str | None, form: str) -> None:
    """Estimate a property of all accounts from a walk, with a 95% interval. By default, the degree.

    layercrawl estimate verified
    layercrawl estimate followers --layer follows --burn-in 100
    layercrawl estimate --reported friend_count --format csv
    """
    from layercrawl.graph.queries import Table

    found = project().estimate(name, layer=layer, burn_in=burn_in, reported=reported)
    about = f"{name}: {found.method}, from {found.visits:,} visits to {found.accounts:,} accounts."
    say([about, *found.caveats], err=form != "table")
    rows = [
        [of, value, *(round(each, 4 if form == "table" else 12) for each in rest)] for of, value, *rest in found.rows
    ]
    _print(Table(["of", "value", "estimate", "low", "high"], rows), form)


def _print(table: "Table", form: str) -> None:
    from layercrawl.cli import formats

    if form == "json":
        formats.print_json([dict(zip(table.columns, row, strict=True)) for row in table.rows])
    elif table.columns:
        (formats.print_csv if form == "csv" else formats.print_table)(table)
