"""A multilayer social-media crawler for communication researchers."""

from importlib import import_module
from typing import TYPE_CHECKING

from layercrawl.errors import ConfigError, LayercrawlError

if TYPE_CHECKING:
    from layercrawl.matching.table import match_accounts
    from layercrawl.project import Project
    from layercrawl.simulation.benchmark import simulate

__all__ = ["ConfigError", "LayercrawlError", "Project", "match_accounts", "simulate"]
_MODULES = {"Project": "project", "match_accounts": "matching.table", "simulate": "simulation.benchmark"}


def __getattr__(name: str) -> object:
    # Imported on first use, so that `--help` and the server's keeper start quickly.
    if name not in _MODULES:
        raise AttributeError(name)
    return getattr(import_module(f"layercrawl.{_MODULES[name]}"), name)
