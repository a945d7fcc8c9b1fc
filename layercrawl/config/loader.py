"""Turns a project's file into a validated config, or into errors that point at lines."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from dotenv import dotenv_values
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from layercrawl.config.models import Config
from layercrawl.config.source import Place, Source
from layercrawl.errors import ConfigError, suggestion
from layercrawl.tables import open_text

FILE_NAME = "layercrawl.yaml"
_PLAIN_WORDS = {
    "missing": "this is needed.",
    "model_type": "expected settings here, as `key: value`.",
    "dict_type": "expected settings here, as `key: value`.",
    "string_type": "expected a single value here.",
    "string_too_short": "this must not be empty.",
    "float_parsing": "expected a number, such as 0.5.",
}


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
    for name in config.layers:
        window = config.window_of(name)
        if window.since and window.until and window.since > window.until:
            raise source.error(("layers", name, "window"), "with the project's `window`, this ends before it starts.")
    return config, source


def explain(error: ErrorDetails) -> str:
    if error["type"] == "literal_error":
        choices = re.findall(r"'([^']*)'", error["ctx"]["expected"])
        return f'unknown value "{error["input"]}". {suggestion(str(error["input"]), choices)}'
    return _PLAIN_WORDS.get(error["type"]) or error["msg"].removeprefix("Value error, ").replace("Input", "this")


def _variables(folder: Path) -> Mapping[str, str | None]:
    if not (folder / ".env").is_file():
        return os.environ
    with open_text(folder / ".env") as file:
        return {**dotenv_values(stream=file, interpolate=False), **os.environ}


def _fill_variables(value: Any, place: Place, source: Source, variables: Mapping[str, str | None]) -> Any:
    """Fill in ${NAME}, but only in connectors' and Neo4j's settings: seeds, keywords and rules are plain text."""
    if isinstance(value, dict):
        return {key: _fill_variables(item, (*place, key), source, variables) for key, item in value.items()}
    if isinstance(value, list):
        return [_fill_variables(item, (*place, index), source, variables) for index, item in enumerate(value)]
    if not isinstance(value, str) or not (place[:1] == ("neo4j",) or place[:3:2] == ("layers", "connector")):
        return value

    def look_up(match: re.Match[str]) -> str:
        if filled := variables.get(match[1]):
            return filled
        raise source.error(
            place, f"{match[1]} is not set. Add the line {match[1]}=... to .env in the project's folder."
        )

    return re.sub(r"\$\{(\w+)\}", look_up, value)
