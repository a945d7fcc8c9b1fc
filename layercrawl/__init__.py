"""A multilayer social-media crawler for communication researchers."""

from typing import TYPE_CHECKING

from layercrawl.errors import ConfigError, LayercrawlError

if TYPE_CHECKING:
    from layercrawl.matching.table import match_accounts
    from layercrawl.project import Project

__all__ = ["ConfigError", "LayercrawlError", "Project", "match_accounts"]


def __getattr__(name: str) -> object:
    # Imported on first use, so that `--help` and the server's keeper start quickly.
    if name == "Project":
        from layercrawl.project import Project

        return Project
    if name == "match_accounts":
        from layercrawl.matching.table import match_accounts

        return match_accounts
    raise AttributeError(name)
