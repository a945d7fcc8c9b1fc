"""The commands that describe, share and erase from a collection."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from layercrawl.cli.shell import FILE, FOLDER, cli, project, say
from layercrawl.reporting import counted

if TYPE_CHECKING:
    from layercrawl.privacy.forgetting import Forgetting

NAMES_SHOWN = 10


@cli.command()
@click.option("--json", "as_json", is_flag=True, help="Print the record behind it instead.")
@click.option("--output", type=FILE, help="Write it to this .md file, and the record beside it.")
def methods(as_json: bool, output: Path | None) -> None:
    """Write a methods section from the record of the collection.

    layercrawl methods
    layercrawl methods --output methods.md
    """
    from layercrawl.cli.formats import print_json

    found = project().methods(output)
    if as_json:
        print_json(found.record)
    else:
        say([f"Wrote {output} and {output.with_suffix('.json')}." if output else found.text.rstrip()])


@cli.command()
@click.argument("file", type=FILE)
def pack(file: Path) -> None:
    """Write one checksummed file, with no secrets, from which others can make the same graph.

    layercrawl pack study.zip
    """
    names = project().pack(file)
    say(
        [f"Wrote {file}: {', '.join(names)}.", "It holds all that was fetched, so share it as you would personal data."]
    )


@cli.command()
@click.argument("file", type=FILE)
@click.argument("folder", metavar="DIR", type=FOLDER)
def unpack(file: Path, folder: Path) -> None:
    """Make a project of a pack. It runs nothing, and makes no request.

    layercrawl unpack study.zip study
    """
    from layercrawl.project import Project

    Project.unpack(file, folder)
    say(
        [
            f"Unpacked into {folder}, and all checksums hold. `status`, `export` or `rebuild` there makes the graph.",
            "Read its layercrawl.yaml before you crawl with it: a connector can run programs and send your variables.",
        ]
    )


def _described(whom: "Forgetting") -> str:
    names = ", ".join(whom.accounts[:NAMES_SHOWN]) + ", ..." * (len(whom.accounts) > NAMES_SHOWN)
    return f"{counted(len(whom.accounts), 'account')} ({names}) with {counted(whom.messages, 'message')}"


def _ask(whom: "Forgetting") -> bool:
    say([f"This erases {_described(whom)}, and cannot be undone."], err=True)
    try:
        return click.confirm("Go on?", err=True)
    except click.Abort:
        return False


@cli.command()
@click.argument("accounts", nargs=-1)
@click.option("--rejected", metavar="RULE", help="All accounts that this filter rule rejects, such as min_followers.")
@click.option("--yes", is_flag=True, help="Do not ask.")
def forget(accounts: tuple[str, ...], rejected: str | None, yes: bool) -> None:
    """Erase accounts and their messages for good, and keep them out of later hops.

    layercrawl forget telegram:someone
    layercrawl forget --rejected min_followers --yes
    """
    done = project().forget(*accounts, rejected=rejected, confirm=(lambda _: True) if yes else _ask)
    if done is None:
        raise click.ClickException("Nothing was erased. --yes answers for you.")
    say(
        [
            f"Erased {_described(done)}, and rewrote {counted(done.pages, 'page')}. What remains:",
            *(f"  {each}" for each in done.remains),
        ]
    )
