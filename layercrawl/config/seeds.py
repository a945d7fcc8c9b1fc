"""Reads seeds, from the config or from files, into keys."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from layercrawl import tables
from layercrawl.config.models import Config
from layercrawl.config.source import Place, Source
from layercrawl.errors import ConfigError, closest
from layercrawl.naming import LONGEST_ID, Naming, make_key
from layercrawl.platforms.urls import PLATFORMS, destination

ACCOUNT_COLUMNS = ("handle", "username", "user_name", "account", "channel", "seed", "url", "link", "id")
ACTOR_COLUMNS = ("actor", "name")
_FILE_NAME = re.compile(r"(?!\w+://).*\.(csv|tsv|txt|gz|xlsx?|json)", re.IGNORECASE)


class Seed(NamedTuple):
    key: str
    actor: str | None = None
    is_message: bool = False  # a message whose URL hides its author


class _Written(NamedTuple):
    text: str
    actor: str | None
    describe: Callable[[str], str]


def misspelt_layer(name: str, defined: list[str]) -> str | None:
    """Says so if `name` is neither a layer nor a platform, but very like a layer."""
    if name in defined or name in PLATFORMS:
        return None
    close = closest(name, [*defined, *PLATFORMS], likeness=0.8)
    return f'unknown layer "{name}". Did you mean "{close}"?' if close else None


def read_seeds(config: Config, source: Source, naming: Naming, warn: Callable[[str], None]) -> list[Seed]:
    seeds: dict[Seed, None] = {}
    for name, listed in config.seeds.items():
        place: Place = ("seeds", name)
        layer = naming.layer_for(name)
        if layer not in config.layers:
            if problem := misspelt_layer(name, list(config.layers)):
                raise source.error(place, problem)
            warn(source.describe(place, "no such layer is defined, so these seeds are stored but not fetched."))
        entries = list(_as_written(listed, place, source))
        if not entries and isinstance(listed, str):
            raise source.error(place, f"{listed} holds no seeds.")
        for written in entries:
            try:
                seed = _read_seed(written, layer, config, naming)
            except ValueError as error:
                raise ConfigError(written.describe(f'"{written.text[:200]}" {error}')) from None
            if seed.is_message:
                warn(written.describe(f'"{written.text}" does not name its author. The message is stored, unfetched.'))
            seeds[seed] = None
    return list(seeds)


def _read_seed(written: _Written, layer: str, config: Config, naming: Naming) -> Seed:
    # Names copied from a chat often bring direction marks and zero-width spaces with them.
    text = re.sub("[\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]", "", written.text).strip()
    actor = " ".join(unicodedata.normalize("NFC", written.actor or "").split()) or None
    if not text:
        raise ValueError("is empty. Give an account, or remove the entry.")
    if len(text) > LONGEST_ID and "/" not in text:
        raise ValueError(f"is longer than {LONGEST_ID} characters.")
    link = destination(text)
    if link.platform and layer not in config.layers and not naming.platform(layer):
        layer = naming.layer_for(link.platform)  # listed under a name of the user's own, such as x for twitter
    platform = naming.platform(layer)
    if platform and ("/" in text or link.account):
        if link.platform not in (None, platform.name):
            raise ValueError(f"is on {link.platform}, not {platform.name}. List it under that layer.")
        if link.account:
            return Seed(make_key(layer, link.account), actor)
        if link.message:
            return Seed(naming.message(layer, None, link.message).key, actor, is_message=True)
        if link.platform:
            what = {"invite": "is an invitation to a private chat", "shortlink": "is a short link"}
            raise ValueError(f"{what.get(link.kind, 'names no account')}. Give the account's public name or address.")
    if layer in config.layers:
        text = config.layers[layer].connector_type.seed_id(text)
    return Seed(naming.account(layer, text), actor)


def _as_written(listed: Any, place: Place, source: Source) -> Iterator[_Written]:
    if isinstance(listed, str) and _FILE_NAME.fullmatch(listed):
        path = source.path.parent / listed.replace("\\", "/")
        if not path.is_file():
            raise source.error(place, f"there is no file {path}.")
        yield from _from_file(path, str(place[1]))
    elif listed is not None:
        yield from _from_config(listed, None, place, source)


def _from_config(item: Any, actor: str | None, place: Place, source: Source) -> Iterator[_Written]:
    if isinstance(item, list):
        for index, each in enumerate(item):
            yield from _from_config(each, actor, (*place, index), source)
    elif not isinstance(item, dict):
        if item and _FILE_NAME.fullmatch(item) and (source.path.parent / item).is_file():
            yield from _from_file(source.path.parent / item, str(place[1]))
        else:
            yield _Written(item or "", actor, lambda text: source.describe(place, text))
    elif actor is None and not set(item) & {*ACCOUNT_COLUMNS, *ACTOR_COLUMNS, "file", "path"}:
        for name, accounts in item.items():
            yield from _from_config(accounts, name, (*place, name), source)
    else:
        raise source.error(place, "write a seed as an account, or as `'Name of the actor': account`.")


def _from_file(path: Path, layer: str) -> Iterator[_Written]:
    if path.suffix.lower() in (".xlsx", ".xls", ".json"):
        raise ConfigError(f'{path}: seed files are plain text. Save this one as "CSV UTF-8".')
    wanted = (tables.column_name(layer), *ACCOUNT_COLUMNS, *(f"{name}s" for name in ACCOUNT_COLUMNS))
    layout = _layout(path, wanted)
    holders = [layout.columns.index(name) for name in wanted if name in layout.columns] or [0]
    actors = [
        layout.columns.index(name) for name in ACTOR_COLUMNS if name in layout.columns and len(layout.columns) > 1
    ]
    for line, cells in tables.read_rows(path, layout):

        def describe(text: str, line: int = line) -> str:
            return f"{path}:{line}: {text}"

        # In a table with a column per platform, a blank cell means that the actor has no account there.
        if cells[holders[0]] or layout.columns[holders[0]] != wanted[0]:
            text = next(
                (cells[at] for at in holders if cells[at] and (at == holders[0] or layout.columns[at] != "id")), ""
            )
            yield _Written(text, cells[actors[0]] if actors else None, describe)


def _layout(path: Path, wanted: tuple[str, ...]) -> tables.Layout:
    lines = tables.head(path)
    filled = [line.strip() for line in lines if line.strip(" \t,;") and not line.startswith("#")]
    uncommented = ["" if line.startswith("#") else line for line in lines]

    def is_header(columns: list[str]) -> bool:
        return bool(set(columns) & set(wanted)) or columns == ["name"]

    layout = tables.find_header(uncommented, is_header)
    if layout:
        # In a plain list, a line that reads `telegram` or `link` is an account like the others.
        above = [line for line in uncommented[: layout.header_line - 1] if line.strip(" \t,;")]
        named_like_layer = layout.columns == [wanted[0]] and path.suffix.lower() == ".txt"
        if len(layout.columns) > 1 or not (named_like_layer or any(" " not in line.strip() for line in above)):
            return layout
    marked = [line.startswith("@") or "/" in line for line in filled]
    has_unknown_header = len(marked) > 2 and all(marked[1:]) and not marked[0] and path.suffix.lower() != ".txt"
    if has_unknown_header or any(re.search("[\t,;]", line.strip("\t,;")) for line in filled):
        raise ConfigError(
            f"{path}: no header says which column holds the accounts. "
            'Name it "handle" or "url"; a column "name" gives each account\'s actor.'
        )
    return tables.Layout(";" if any(line.endswith(";") for line in filled) else ",", ["handle"], 0)
