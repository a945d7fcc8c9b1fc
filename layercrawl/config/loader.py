"""Turns a project's file into a validated config, or into errors that point at lines."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from dotenv import dotenv_values
from pydantic import ValidationError

from layercrawl.config.models import Config, Unusable
from layercrawl.config.source import Place, Source
from layercrawl.connectors.tables.base import Table
from layercrawl.connectors.tables.settings import names_tables
from layercrawl.errors import ConfigError
from layercrawl.tables import open_text
from layercrawl.values import explain, typed

FILE_NAME = "layercrawl.yaml"
_VARIABLE = re.compile(r"\$\{(?!node_names?\})(\w+)\}")


def find_folder(start: Path) -> Path:
    for folder in (start, *start.parents):
        if (folder / FILE_NAME).is_file():
            return folder
    raise ConfigError(
        f"No {FILE_NAME} in {start} or above it. Choose a project with -C, or start one with `layercrawl init`."
    )


def load_config(folder: Path) -> tuple[Config, Source]:
    if not (folder / FILE_NAME).is_file():
        raise ConfigError(f"No {FILE_NAME} in {folder}. Start a project with `layercrawl init`.")
    source = Source(folder / FILE_NAME)
    if isinstance(source.data, dict) and "layer" in source.data and "layers" not in source.data:
        source.rename("layer", "layers")  # as the framework paper spells it
    variables = _variables(folder)
    if isinstance(source.data, dict) and not source.data.get("neo4j") and variables.get("LAYERCRAWL_NEO4J_URI"):
        source.data["neo4j"] = {"uri": "${LAYERCRAWL_NEO4J_URI}", "password": "${LAYERCRAWL_NEO4J_PASSWORD}"}
    data = _fill_variables(source.data, (), source, variables)
    try:
        config = Config.model_validate(data)
    except ValidationError as error:
        raise ConfigError("\n".join(source.describe(each["loc"], explain(each)) for each in error.errors())) from None
    for name, layer in config.layers.items():
        window = config.window_of(layer)
        if window.since and window.until and window.since > window.until:
            raise source.error(("layers", name, "window"), "with the project's `window`, this ends before it starts.")
    return config, source


def _variables(folder: Path) -> Mapping[str, str | None]:
    if not (folder / ".env").is_file():
        return os.environ
    with open_text(folder / ".env") as file:
        return {**dotenv_values(stream=file, interpolate=False), **os.environ}


def _fill_variables(value: Any, place: Place, source: Source, variables: Mapping[str, str | None]) -> Any:
    """Fill in ${NAME}, but only in connectors' and Neo4j's settings: seeds, keywords and rules are plain text."""
    is_connector = place[:3:2] in (("layers", "connector"), ("layers", "fallback"))
    if isinstance(value, dict):
        try:
            return {key: _fill_variables(item, (*place, key), source, variables) for key, item in value.items()}
        except ConfigError as error:
            if not (is_connector and len(place) == 3 and (kind := _connector_type(value))):
                raise
            return Unusable(type=kind, problem=str(error))  # a colleague without the key can still export
    if isinstance(value, list):
        return [_fill_variables(item, (*place, index), source, variables) for index, item in enumerate(value)]
    if not isinstance(value, str) or not (place[:1] == ("neo4j",) or is_connector):
        return value

    def look_up(match: re.Match[str]) -> str:
        if filled := variables.get(match[1]):
            if is_connector:
                source.variables[match[1]] = filled
            return filled
        raise source.error(
            place, f"{match[1]} is not set. Add the line {match[1]}=... to .env in the project's folder."
        )

    return _VARIABLE.sub(look_up, value)


def _connector_type(written: dict[str, Any]) -> str | None:
    try:
        is_table = names_tables(written) or issubclass(typed("connectors", written)[0], Table)
    except ValueError:
        return None
    return "tables" if is_table else str(written["type"])
