"""The terms in which a platform reads other programs' exports."""

from collections.abc import Mapping
from typing import NamedTuple


class Hints(NamedTuple):
    """What a file does not say of itself."""

    username: str | None = None
    timezone: str | None = None
    columns: Mapping[str, str] = {}


class Unwanted(Exception):
    """A sound item that is not imported, and why."""
