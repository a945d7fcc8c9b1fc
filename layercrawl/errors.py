"""Errors for users. Each names the place, the cause and the fix."""

from collections.abc import Iterable
from difflib import get_close_matches


class LayercrawlError(Exception):
    exit_status = 1


class ConfigError(LayercrawlError):
    """The config, a file that it names, or the command's arguments are wrong."""

    exit_status = 2


class ServerError(LayercrawlError):
    """Neo4j could not be installed, started or reached."""


class QueryError(LayercrawlError):
    """Neo4j refused a statement."""


def suggestion(word: str, choices: Iterable[str]) -> str:
    known = sorted(choices)
    close = get_close_matches(word.lower(), known, n=1)
    return f'Did you mean "{close[0]}"?' if close else f"Choose from: {', '.join(known) or '(none)'}."
