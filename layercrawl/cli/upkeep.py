"""The commands that look after the database, the editor and the shell."""

import json
from typing import TYPE_CHECKING

import click
from click.shell_completion import get_completion_class

from layercrawl.cli.shell import cli, project, say

if TYPE_CHECKING:
    from layercrawl.server.state import ServerState


@cli.command()
def rebuild() -> None:
    """Make the graph anew from the archive, with no request.

    layercrawl rebuild
    """
    from layercrawl.cli.summaries import totals

    say([f"Rebuilt: {totals(project().rebuild())}."])


@cli.group()
def db() -> None:
    """Start, stop or look at the project's Neo4j. It also starts and stops by itself.

    layercrawl db status
    """


def _describe(state: "ServerState | None") -> None:
    say(
        [f"Neo4j is running at bolt://127.0.0.1:{state.bolt_port} (pid {state.pid})." if state else "Neo4j is stopped."]
    )


@db.command("start")
def db_start() -> None:
    """Start it now.

    layercrawl db start
    """
    _describe(project().db_start())


@db.command("stop")
def db_stop() -> None:
    """Stop it now.

    layercrawl -C news db stop
    """
    project().db_stop()
    _describe(None)


@db.command("status")
def db_status() -> None:
    """Say whether it runs, and where.

    layercrawl db status
    """
    _describe(project().db_status())


@cli.command()
def schema() -> None:
    """Print the JSON Schema with which editors complete and check layercrawl.yaml.

    `init` puts it beside the config. Write it anew after an upgrade, or after installing a plug-in.

    layercrawl schema > layercrawl.schema.json
    """
    from layercrawl.config.schema import config_schema

    say([json.dumps(config_schema(), indent=1)])


@cli.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(shell: str) -> None:
    """Print the script with which the Tab key completes commands, options and layers.

    layercrawl completion bash >> ~/.bashrc
    layercrawl completion zsh >> ~/.zshrc
    layercrawl completion fish > ~/.config/fish/completions/layercrawl.fish
    """
    if completer := get_completion_class(shell):
        # macOS starts zsh with completion switched off.
        first = ["(( $+functions[compdef] )) || { autoload -Uz compinit && compinit }"] if shell == "zsh" else []
        say([*first, completer(cli, {}, "layercrawl", "_LAYERCRAWL_COMPLETE").source()])
