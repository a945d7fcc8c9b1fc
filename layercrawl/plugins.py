"""Finds connectors and samplers. The built-in ones register as any other package's would."""

from functools import cache
from importlib.metadata import entry_points
from typing import Any, Literal

from layercrawl.errors import ConfigError, suggestion


@cache
def plugin(group: Literal["connectors", "samplers"], name: str) -> Any:
    registered = entry_points(group=f"layercrawl.{group}")
    if name not in registered.names:
        raise ConfigError(f'unknown type "{name}". {suggestion(name, registered.names)}')
    return registered[name].load()
