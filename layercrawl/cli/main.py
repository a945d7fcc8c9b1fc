"""The commands. Each imports what it needs when it runs, so that `--help` is instant."""

import gc
import io
import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from layercrawl.errors import LayercrawlError

if TYPE_CHECKING:
    from layercrawl.crawl.reports import HopReport
    from layercrawl.project import Project
    from layercrawl.server.state import ServerState

FOLDER = click.Path(file_okay=False, path_type=Path)
FILE = click.Path(dir_okay=False, path_type=Path)
INTERRUPTED = 130


class _Command(click.Command):
    """Takes the global options after the command's name too."""

    def __init__(self, *args: object, **kwargs: object) -> None:
        super().__init__(*args, **kwargs)  # type: ignore[arg-type]
        self.params += _global_options()


class _Group(click.Group):
    command_class = _Command
    group_class = type

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


def _global_options() -> list[click.Parameter]:
    def remember(context: click.Context, option: click.Parameter, value: object) -> None:
        if value:
            context.obj[option.name] = value

    where = "The project's folder. Default: the nearest one upward."
    return [
        click.Option(["-C", "project"], type=FOLDER, metavar="DIR", callback=remember, expose_value=False, help=where),
        click.Option(["--debug"], is_flag=True, callback=remember, expose_value=False, help="Show tracebacks."),
    ]


@click.group(cls=_Group, params=_global_options(), context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="layercrawl")
def cli() -> None:
    """Crawl social media from seed accounts into a multilayer graph. New here? Try `layercrawl demo`."""


def _chosen_folder() -> Path | None:
    folder: Path | None = click.get_current_context().obj.get("project")
    return folder


def _project() -> "Project":
    from layercrawl.cli.terminal import TerminalReporter
    from layercrawl.config.loader import find_folder
    from layercrawl.project import Project

    return Project(_chosen_folder() or find_folder(Path.cwd()), reporter=TerminalReporter())


def _say(lines: Iterable[str], *, err: bool = False) -> None:
    from layercrawl.cli.terminal import printable

    click.echo(printable("\n".join(lines)), err=err)


def _summarise(report: "HopReport") -> None:
    from layercrawl.cli.summaries import hop_lines

    _say(hop_lines(report))


def _fail_if_open(report: "HopReport") -> None:
    if report.is_open:
        raise LayercrawlError(
            f"Hop {report.hop} could not be finished. Run the command again later, and it goes on from here. "
            "`run --wait` does that by itself."
        )


@cli.command()
@click.argument("folder", metavar="[DIR]", type=FOLDER, required=False)
def demo(folder: Path | None) -> None:
    """Create and crawl a fictional Telegram and YouTube, with no platform access."""
    from layercrawl.cli.summaries import export_line
    from layercrawl.cli.terminal import TerminalReporter
    from layercrawl.demo.project import run_demo

    folder = (_chosen_folder() or Path()) / folder if folder else _chosen_folder() or Path("layercrawl-demo")
    _say([f"The demo, in {folder}, is fiction: every channel is invented, and no platform is contacted."])
    exported = run_demo(folder, TerminalReporter(), _summarise)
    launcher = "uv run layercrawl" if "UV_RUN_RECURSION_DEPTH" in os.environ else "layercrawl"
    _say(
        [
            f"{export_line(exported)} Open it in Gephi, or go on:",
            f'  cd "{folder}"',
            f"  {launcher} hop --layer telegram   # one hop further; or --layer youtube",
            f"  {launcher} status",
            f"  {launcher} browser",
        ]
    )


@cli.command()
@click.argument("folder", metavar="[DIR]", type=FOLDER, default=".")
@click.option("--layer", "layers", multiple=True, help="telegram, youtube, or any name for an edge list.")
@click.option("--seed", "seeds", multiple=True, help="An account's name or URL. Repeat it for more.")
@click.option("--from-spiderexpress", "converted", type=FILE, help="Convert this spiderexpress config.")
def init(folder: Path, layers: tuple[str, ...], seeds: tuple[str, ...], converted: Path | None) -> None:
    """Start a project, with a commented config.

    Example: layercrawl init news --layer telegram --seed tagesschau
    """
    from layercrawl.cli.terminal import TerminalReporter
    from layercrawl.config.spiderexpress import convert_project
    from layercrawl.config.template import create_project

    if converted and (layers or seeds):
        raise click.UsageError("--from-spiderexpress takes its layers and seeds from that file.")
    folder = (_chosen_folder() or Path()) / folder
    if converted:
        written = convert_project(converted, folder, TerminalReporter().note)
    else:
        written = create_project(folder, layers or ["telegram"], seeds)
    _say([f"Wrote {written}. Look it over, then run `layercrawl check` and `layercrawl hop` in its folder."])


@cli.command()
@click.option("--cypher", is_flag=True, help="Print the statements that the config comes to.")
def check(cypher: bool) -> None:
    """Validate the config, its files and its Cypher, before any request."""
    from layercrawl.reporting import counted

    project = _project()
    seeds = project.check()
    if cypher:
        _say(f"// {title}\n{text.strip()};\n" for title, text in project.statements().items())
    _say(["The config is valid.", *(f"  {layer}: {counted(n, 'seed')}" for layer, n in seeds.items())], err=cypher)


@cli.command("try")
@click.argument("account")
@click.option("--layer", help="Needed unless there is one layer, or ACCOUNT is a URL.")
@click.option("--json", "as_json", is_flag=True, help="Everything, with no list shortened.")
def try_(account: str, layer: str | None, as_json: bool) -> None:
    """Fetch one account, and show its records beside what each rule makes of them. Nothing is stored.

    Example: layercrawl try --layer telegram tagesschau
    """
    from layercrawl.cli.trials import print_trial

    trial = _project().try_account(account, layer)
    print_trial(trial, as_json=as_json)
    if trial.outcome.state == "failed":
        raise LayercrawlError(f"{trial.key} could not be fetched: {trial.outcome.reason}.")


@cli.command()
@click.option("--layer", "layers", multiple=True, help="Only this layer. Repeat it for more.")
@click.option("--dry-run", is_flag=True, help="Only show whom it would fetch, and the cost.")
@click.option("--output", type=FILE, help="With --dry-run: list all candidates in this .csv or .xlsx, to code by hand.")
@click.option("--profiles", is_flag=True, help="With --output: ask the platform for each candidate's name and bio.")
@click.option("--include", type=FILE, help="The coded list, if it was saved under another name.")
def hop(layers: tuple[str, ...], dry_run: bool, output: Path | None, profiles: bool, include: Path | None) -> None:
    """Select, fetch and store one hop."""
    from layercrawl.cli.summaries import dry_run_lines

    if (output and not dry_run) or (profiles and not output):
        raise click.UsageError("--output needs --dry-run, and --profiles needs both.")
    if dry_run:
        _say(
            dry_run_lines(
                _project().dry_run(layers, output=output, include=include, profiles=profiles), output, profiles
            )
        )
        return
    report = _project().hop(layers, include=include, on_hop=_summarise)
    if report.hop is None:
        _summarise(report)
    _fail_if_open(report)


@cli.command()
@click.option("--wait", is_flag=True, help="When a platform throttles, is down or has no quota left, wait and go on.")
def run(wait: bool) -> None:
    """Hop until a stop condition holds."""
    from layercrawl.cli.summaries import run_lines

    report = _project().run(wait=wait, on_hop=_summarise)
    if report.hops:
        _fail_if_open(report.hops[-1])
    _say(run_lines(report))


@cli.command()
@click.option("--json", "as_json", is_flag=True, help="For programs.")
def status(as_json: bool) -> None:
    """Count accounts, messages, edges and requests, by layer and hop."""
    from layercrawl.cli import formats
    from layercrawl.cli.summaries import status_table
    from layercrawl.reporting import counted

    counts = _project().status()
    if as_json:
        formats.print_json(counts)
        return
    unfinished = ", the last of them unfinished" if counts["open_hop"] else ""
    _say([f"{counts['name']}: {counted(counts['hops'], 'hop')}{unfinished}"])
    for name, layer in counts["layers"].items():
        _say(["", name])
        formats.print_table(status_table(layer))


@cli.command()
@click.argument("cypher")
@click.option("--format", "form", type=click.Choice(["table", "csv", "json"]), default="table")
@click.option("--write", is_flag=True, help="Allow changes. They are not archived, and `rebuild` drops them.")
def query(cypher: str, form: str, write: bool) -> None:
    """Run a Cypher query.

    Example: layercrawl query "MATCH (a:Account) RETURN a.state, count(*)"
    """
    from layercrawl.cli import formats

    table = _project().table(cypher, write=write)
    if form == "json":
        formats.print_json([dict(zip(table.columns, row, strict=True)) for row in table.rows])
    elif table.columns:
        (formats.print_csv if form == "csv" else formats.print_table)(table)


@cli.command()
@click.option("--open/--no-open", "opens", default=True, help="Open a web browser, or only print the address.")
def browser(opens: bool) -> None:
    """Open Neo4j Browser on the project."""
    import webbrowser

    login = _project().browser()
    _say([f"Neo4j Browser: {login.url}", f"User: {login.user}", f"Password: {login.password or 'as in your config'}"])
    if opens and sys.stdout.isatty():
        webbrowser.open(login.url)


@cli.command()
@click.argument("file", type=FILE)
@click.option("--layer", "layers", multiple=True, help="Only ties within this layer. Repeat it for more.")
@click.option("--level", type=click.Choice(["accounts"]), expose_value=False, help="What the nodes are.")
@click.option("--rejected", is_flag=True, help="Also what filters reject, marked as such.")
def export(file: Path, layers: tuple[str, ...], rejected: bool) -> None:
    """Write the network as GraphML, for Gephi, R or networkx.

    Example: layercrawl export network.graphml --layer telegram
    """
    from layercrawl.cli.summaries import export_line

    _say([export_line(_project().export(file, layers, rejected=rejected))])


@cli.command()
def rebuild() -> None:
    """Make the graph anew from the archive, with no request."""
    from layercrawl.cli.summaries import totals

    _say([f"Rebuilt: {totals(_project().rebuild())}."])


@cli.group()
def db() -> None:
    """Start, stop or look at the project's Neo4j. It also starts and stops by itself."""


def _describe(state: "ServerState | None") -> None:
    _say(
        [f"Neo4j is running at bolt://127.0.0.1:{state.bolt_port} (pid {state.pid})." if state else "Neo4j is stopped."]
    )


@db.command("start")
def db_start() -> None:
    """Start it now."""
    _describe(_project().db_start())


@db.command("stop")
def db_stop() -> None:
    """Stop it now."""
    _project().db_stop()
    _describe(None)


@db.command("status")
def db_status() -> None:
    """Say whether it runs, and where."""
    _describe(_project().db_status())


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # Windows would write redirected output in a local code page
            stream.reconfigure(encoding="utf-8", errors="replace", newline="")
    sys.setswitchinterval(0.0005)  # the thread that talks to Neo4j should not wait long behind the one that parses
    gc.set_threshold(100_000)  # rows are made by the million, and hold no cycles
    options: dict[str, object] = {}
    try:
        cli.main(prog_name="layercrawl", obj=options, standalone_mode=False, windows_expand_args=False)
    except click.ClickException as error:
        error.show()
        sys.exit(error.exit_code)
    except (click.Abort, KeyboardInterrupt):
        _say(["Stopped. Nothing fetched is lost; run the same command to go on."], err=True)
        sys.exit(INTERRUPTED)
    except Exception as error:
        if options.get("debug"):
            raise
        expected = isinstance(error, LayercrawlError | OSError)
        _say(
            [str(error) if expected else f"Unexpected {type(error).__name__}: {error}. Add --debug to see where."],
            err=True,
        )
        sys.exit(getattr(error, "exit_status", 1))
