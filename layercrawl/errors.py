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


def unknown_layer(name: str, known: Iterable[str]) -> ConfigError:
    return ConfigError(f'Unknown layer "{name}". {suggestion(name, set(known))}')


def closest(word: str, choices: Iterable[str], likeness: float = 0.6) -> str | None:
    return next(iter(get_close_matches(word.lower(), list(choices), n=1, cutoff=likeness)), None)


def suggestion(word: str, choices: Iterable[str]) -> str:
    known = sorted(choices)
    close = closest(word, known)
    return f'Did you mean "{close}"?' if close else f"Choose from: {', '.join(known) or '(none)'}."
