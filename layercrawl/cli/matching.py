"""The commands that link accounts into actors."""

from pathlib import Path
from typing import TYPE_CHECKING, Literal

import click

from layercrawl.cli.shell import FILE, cli, import_the_driver_alone, project, say
from layercrawl.reporting import counted

if TYPE_CHECKING:
    from layercrawl.config.models import Mode
    from layercrawl.crawl.matching import MatchReport
    from layercrawl.matching.review import Doubt


def _summarise(report: "MatchReport") -> None:
    seed, manual, matched = (report.accounts[source] for source in ("seed", "manual", "matched"))
    by_matcher = f", {matched:,} matched ({report.mode})" if report.mode else ""
    accounts = f"{counted(seed + manual + matched, 'account')}: {seed:,} from the seeds, {manual:,} by you{by_matcher}"
    say([f"{counted(report.actors, 'actor')} with {accounts}."])
    if report.doubts:
        say([f"{counted(report.doubts, 'doubtful pair')} left unlinked. Decide with `layercrawl match review`."])


@cli.group(invoke_without_command=True, subcommand_metavar="[COMMAND]")
@click.option("--mode", type=click.Choice(["cautious", "balanced"]), help="Balanced finds more, and errs more often.")
@click.option("--accounts", type=FILE, help="Match this table of `platform` and `handle` instead, with no project.")
@click.option("--output", type=FILE, help="With --accounts: the CSV file to write.")
@click.pass_context
def match(context: click.Context, mode: "Mode | None", accounts: Path | None, output: Path | None) -> None:
    """Link the accounts that one person or organisation runs into an actor.

    layercrawl match
    layercrawl match review
    layercrawl match --accounts accounts.csv --output matches.csv
    """
    if context.invoked_subcommand:
        if mode or accounts or output:
            raise click.UsageError(f"--mode, --accounts and --output are not for `match {context.invoked_subcommand}`.")
    elif accounts and output:
        from layercrawl.matching.table import match_file

        found = match_file(accounts, output, mode or "cautious")
        linked = f"{found.linked:,} of them linked into {counted(found.actors, 'actor')}"
        say([f"Wrote {output}: {counted(found.accounts, 'account')}, {linked}."])
    elif accounts or output:
        raise click.UsageError("--accounts and --output go together.")
    else:
        import_the_driver_alone()
        _summarise(project().match(mode))


def _ask(doubt: "Doubt", left: int) -> Literal["yes", "no", "skip", "quit"]:
    from layercrawl.cli.formats import print_side_by_side

    say(["", f"Score {doubt.score:.2f}: {doubt.evidence}"])
    print_side_by_side(doubt.one, doubt.other)
    answers: dict[str, Literal["yes", "no", "skip", "quit"]] = {"y": "yes", "n": "no", "s": "skip", "q": "quit"}
    question = f"The same actor? yes, no, skip or quit ({left:,} left)"
    try:
        choices = click.Choice([*answers, *answers.values()], case_sensitive=False)
        return answers[click.prompt(question, "s", type=choices, show_choices=False)[0]]
    except click.Abort:  # Ctrl-C, or no terminal: the answers so far count
        return "quit"


@match.command()
@click.option("--output", type=FILE, help="Write the pairs to this .csv or .xlsx instead, to answer under `same`.")
@click.option("--input", "answers", type=FILE, help="Read such a file back.")
def review(output: Path | None, answers: Path | None) -> None:
    """Accept or reject the pairs that were too weak to be linked.

    layercrawl match review
    layercrawl match review --output review.csv
    layercrawl match review --input review.csv
    """
    if output and answers:
        raise click.UsageError("Give either --output or --input.")
    if output:
        pairs = counted(len(project().match_doubts(output)), "pair")
        say([f"Wrote {output}: {pairs}. Put yes or no under `same`, then read it back with --input."])
    else:
        _summarise(project().match_review(answers or _ask))


@match.command()
@click.argument("accounts", nargs=-1, required=True)
@click.option("--actor", metavar="NAME", help="An actor of the seeds, or the name for a new one.")
def link(accounts: tuple[str, ...], actor: str | None) -> None:
    """Decide that accounts are one actor's.

    layercrawl match link telegram:dwnews https://youtube.com/@dwnews
    layercrawl match link twitter:dwnews --actor "DW News"
    """
    _summarise(project().match_link(*accounts, actor=actor))


@match.command()
@click.argument("account")
@click.argument("other", required=False)
def unlink(account: str, other: str | None) -> None:
    """Take an account out of its actor, or keep two apart.

    layercrawl match unlink telegram:dwnews_fans
    layercrawl match unlink telegram:annaberg twitter:annaberg
    """
    _summarise(project().match_unlink(account, other))


@match.command()
@click.argument("accounts", nargs=-1)
@click.option("--matches", is_flag=True, help="Take back all of the matcher's links. Your decisions stay.")
@click.option("--copies", is_flag=True, help="Take back all copy edges.")
def undo(accounts: tuple[str, ...], matches: bool, copies: bool) -> None:
    """Take back your decisions on some accounts, or what `match` has done.

    layercrawl match undo telegram:dwnews_fans
    layercrawl match undo --matches
    """
    _summarise(project().match_undo(*accounts, matches=matches, copies=copies))


@match.command()
def copies() -> None:
    """Link near-identical messages of different accounts, the later to the earlier.

    layercrawl match copies
    """
    say([f'{counted(project().match_copies(), "message")} linked to an earlier one, by edges of the kind "copy".'])
