"""The commands that start a project and crawl it."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

import click

from layercrawl.cli.shell import FILE, FOLDER, chosen_folder, cli, complete_layer, layers_option, project, say
from layercrawl.errors import LayercrawlError

if TYPE_CHECKING:
    from layercrawl.crawl.reports import HopReport


def _summarise(report: "HopReport") -> None:
    from layercrawl.cli.summaries import hop_lines

    say(hop_lines(report))


def _fail_if_open(report: "HopReport") -> None:
    if report.is_open:
        raise LayercrawlError(
            f"Hop {report.hop} could not be finished. Run the command again later, and it goes on from here. "
            "`run --wait` does that by itself."
        )


@cli.command()
@click.argument("folder", metavar="[DIR]", type=FOLDER, required=False)
def demo(folder: Path | None) -> None:
    """Create and crawl a fictional Telegram and YouTube, with no platform access.

    layercrawl demo
    """
    from layercrawl.cli.summaries import export_lines
    from layercrawl.cli.terminal import TerminalReporter
    from layercrawl.project import Project

    folder = (chosen_folder() or Path()) / folder if folder else chosen_folder() or Path("layercrawl-demo")
    say([f"The demo, in {folder}, is fiction: every channel is invented, and no platform is contacted."])
    exported = Project.demo(folder, reporter=TerminalReporter(), on_hop=_summarise).export(folder / "demo.graphml")
    launcher = "uv run layercrawl" if "UV_RUN_RECURSION_DEPTH" in os.environ else "layercrawl"
    say(
        [
            *export_lines(exported),
            "Open it in Gephi, or go on:",
            f'  cd "{folder}"',
            f"  {launcher} hop --layer telegram   # one hop further; or --layer youtube",
            f"  {launcher} report",
            f"  {launcher} browser",
        ]
    )


@cli.command()
@click.argument("folder", metavar="[DIR]", type=FOLDER, default=".")
@click.option("--layer", "layers", multiple=True, help="A platform, such as telegram; or any name for an edge list.")
@click.option("--seed", "seeds", multiple=True, help="An account's name or URL. Repeat it for more.")
@click.option("--from-spiderexpress", "converted", type=FILE, help="Convert this spiderexpress config.")
def init(folder: Path, layers: tuple[str, ...], seeds: tuple[str, ...], converted: Path | None) -> None:
    """Start a project, with a commented config.

    layercrawl init news --layer telegram --seed tagesschau
    layercrawl init news --from-spiderexpress old.pe.yml
    """
    from layercrawl.cli.terminal import TerminalReporter
    from layercrawl.config.loader import FILE_NAME
    from layercrawl.project import Project

    folder = (chosen_folder() or Path()) / folder
    Project.init(folder, layers, seeds, from_spiderexpress=converted, reporter=TerminalReporter())
    say([f"Wrote {folder / FILE_NAME}. Look it over, then run `layercrawl check` and `layercrawl hop` in its folder."])


@cli.command()
@click.option("--cypher", is_flag=True, help="Print the statements that the config comes to.")
def check(cypher: bool) -> None:
    """Validate the config, its files and its Cypher, before any request.

    layercrawl check
    layercrawl check --cypher
    """
    from layercrawl.reporting import counted

    seeds = project().check()
    if cypher:
        say(f"// {title}\n{text.strip()};\n" for title, text in project().statements().items())
    say(["The config is valid.", *(f"  {layer}: {counted(n, 'seed')}" for layer, n in seeds.items())], err=cypher)


@cli.command("try")
@click.argument("account")
@click.option("--layer", shell_complete=complete_layer, help="Needed unless there is one layer, or ACCOUNT is a URL.")
@click.option("--json", "as_json", is_flag=True, help="Everything, with no list shortened.")
def try_(account: str, layer: str | None, as_json: bool) -> None:
    """Fetch one account, and show its records beside what each rule makes of them. Nothing is stored.

    layercrawl try --layer telegram tagesschau
    """
    from layercrawl.cli.trials import print_trial

    trial = project().try_account(account, layer)
    print_trial(trial, as_json=as_json)
    if trial.outcome.state == "failed":
        raise LayercrawlError(f"{trial.key} could not be fetched: {trial.outcome.reason}.")


@cli.command()
@layers_option("Only this layer.")
@click.option("--dry-run", is_flag=True, help="Only show whom it would fetch, and the cost.")
@click.option("--output", type=FILE, help="With --dry-run: list all candidates in this .csv or .xlsx, to code by hand.")
@click.option("--profiles", is_flag=True, help="With --output: ask the platform for each candidate's name and bio.")
@click.option("--include", type=FILE, help="The coded list, if it was saved under another name.")
def hop(layer: tuple[str, ...], dry_run: bool, output: Path | None, profiles: bool, include: Path | None) -> None:
    """Select, fetch and store one hop.

    layercrawl hop --layer telegram
    layercrawl hop --dry-run --output next.xlsx --profiles
    """
    from layercrawl.cli.summaries import dry_run_lines

    if (output and not dry_run) or (profiles and not output):
        raise click.UsageError("--output needs --dry-run, and --profiles needs both.")
    if dry_run:
        say(
            dry_run_lines(project().dry_run(layer, output=output, include=include, profiles=profiles), output, profiles)
        )
        return
    _show(project().hop(layer, include=include, on_hop=_summarise))


def _show(report: "HopReport") -> None:
    if report.hop is None:
        _summarise(report)
    _fail_if_open(report)


@cli.command()
@layers_option("Only this layer.")
@click.option("--older-than", required=True, metavar="TIME", help="Such as 12h or 7d; 0 for all.")
def refresh(layer: tuple[str, ...], older_than: str) -> None:
    """Read fetched accounts again, and their new messages. Earlier follower counts are kept.

    layercrawl refresh --older-than 7d
    """
    _show(project().refresh(layer, older_than=older_than, on_hop=_summarise))


@cli.command()
@layers_option("Only this layer.")
@click.option("--missing", is_flag=True, help="Also those that were missing or private.")
def retry(layer: tuple[str, ...], missing: bool) -> None:
    """Try the accounts that have failed again.

    layercrawl retry --layer mastodon
    """
    _show(project().retry(layer, missing=missing, on_hop=_summarise))


@cli.command("import")
@click.argument("file", type=FILE)
@click.option("--layer", shell_complete=complete_layer, help="Where it goes. Default: its platform's layer.")
@click.option("--username", help="For a Telegram export that does not say: the channel's username.")
@click.option("--timezone", metavar="ZONE", help="For CrowdTangle: the zone of its times, such as Europe/Berlin.")
@click.option(
    "--column", "columns", multiple=True, metavar="USUAL=YOURS", help="For Content Library: a renamed column."
)
def import_(
    file: Path, layer: str | None, username: str | None, timezone: str | None, columns: tuple[str, ...]
) -> None:
    """Add another program's export, an edge list or GraphML. The format is recognised by its content.

    layercrawl import tweets.jsonl
    layercrawl import result.json --layer telegram --username tagesschau
    layercrawl import edges.csv --layer follows
    """
    from layercrawl.cli.summaries import import_lines

    renamed = dict(column.partition("=")[::2] for column in columns)
    say(import_lines(project().import_file(file, layer, username=username, timezone=timezone, columns=renamed)))


@cli.command()
@click.option("--wait", is_flag=True, help="When a platform throttles, is down or has no quota left, wait and go on.")
def run(wait: bool) -> None:
    """Hop until a stop condition holds.

    layercrawl run
    layercrawl run --wait
    """
    from layercrawl.cli.summaries import run_lines

    report = project().run(wait=wait, on_hop=_summarise)
    if report.hops:
        _fail_if_open(report.hops[-1])
    say(run_lines(report))
