"""Runs a command, and turns what goes wrong into a message and an exit status."""

import errno
import gc
import io
import sys

import click

# Importing a module adds its commands, and `--help` lists them in this order.
from layercrawl.cli import crawling, keeping, matching, reading, simulating, upkeep  # noqa: F401
from layercrawl.cli.shell import cli, say
from layercrawl.errors import LayercrawlError

__all__ = ["cli", "main"]

INTERRUPTED = 130


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # Windows would write redirected output in a local code page
            stream.reconfigure(encoding="utf-8", errors="replace", newline="")
    sys.setswitchinterval(0.0005)  # the thread that talks to Neo4j should not wait long behind the one that parses
    gc.set_threshold(100_000)  # rows are made by the million, and hold no cycles
    options: dict[str, object] = {}
    try:
        cli.main(prog_name="layercrawl", obj=options, standalone_mode=False, windows_expand_args=False)
        gc.freeze()  # spares Python a last search for cycles
    except click.ClickException as error:
        error.show()
        sys.exit(error.exit_code)
    except (click.Abort, KeyboardInterrupt):
        say(["Stopped. Nothing fetched is lost; run the same command to go on."], err=True)
        sys.exit(INTERRUPTED)
    except Exception as error:
        if options.get("debug"):
            raise
        expected = isinstance(error, LayercrawlError | OSError)
        text = str(error) if expected else f"Unexpected {type(error).__name__}: {error}. Add --debug to see where."
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            text += ". Check the disk's free space, and run this again. Nothing that was archived is lost."
        say([text], err=True)
        sys.exit(getattr(error, "exit_status", 1))
