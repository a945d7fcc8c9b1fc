"""Recognises an export by its content, and streams what it holds."""

import json
import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import ijson

from layercrawl import tables
from layercrawl.connectors.skipped import Skipped
from layercrawl.errors import ConfigError
from layercrawl.links.recognising import destination
from layercrawl.platforms.common.exports import Hints, Unwanted
from layercrawl.platforms.common.findings import UNREADABLE, Findings, Json
from layercrawl.platforms.facebook import exports as meta
from layercrawl.platforms.instagram import exports as instagram
from layercrawl.platforms.telegram import exports as telegram
from layercrawl.platforms.tiktok import exports as tiktok
from layercrawl.platforms.twitter import exports as twitter
from layercrawl.platforms.twitter.replies import TwitterReplies

HEAD_BYTES = 8192
LONGEST_LINE = 64 * 2**20
_CAPTURES = {"tiktok": tiktok.from_capture, "instagram": instagram.from_capture, "twitter": twitter.from_capture}
_CHATS = ("", "chats.list.item", "left_chats.list.item")

Reading = tuple[int, Callable[[], Findings]]  # an item's place, and what reads it


class Export(NamedTuple):
    format: str
    platforms: tuple[str, ...]  # on which it may be
    readings: Callable[[Skipped], Iterator[Reading]]
    unit: str = "line"

    def findings(self, skipped: Skipped) -> Iterator[tuple[int, Findings]]:
        for place, read in self.readings(skipped):
            try:
                found = read()
                if not found.get("account"):
                    raise Unwanted("it names no author")
                yield place, found
            except Unwanted as why:
                skipped.add(place, str(why))
            except (*UNREADABLE, OverflowError, OSError) as error:
                lack = f'it has no "{error.args[0]}"' if isinstance(error, KeyError) else "a value of another form"
                skipped.add(place, f"not as {self.format} writes it: {lack}")


def recognise(path: Path, hints: Hints) -> Export | None:
    """None for what may be an edge list or GraphML."""
    tables.existing_file(path)
    if ".xls" in path.name.lower():
        return _table(path, hints)
    with tables.open_bytes(path) as file:
        start = file.read(HEAD_BYTES).decode("utf-8", "replace")
    if start.startswith("PK\x03\x04"):
        raise ConfigError(f"{path}: this is a ZIP file. Unpack it, and import the file inside.")
    if re.match(r'\s*\[\s*\{[^\[]*"_"\s*:', start):
        return Export("Telethon", ("telegram",), partial(_telethon, _elements, path, hints), "message")
    if re.match(
        r'\s*\{(\s*"(name|type|id)"\s*:.*?){2,3}"messages"\s*:|\s*\{\s*"(about|chats|personal_information)"',
        start,
        re.S,
    ):
        return Export("Telegram Desktop", ("telegram",), partial(_desktop, path, hints), "message")
    if not re.search(r'^\s*(\[\s*)?\{\s*"', start, re.M):
        return None if start.lstrip().startswith("<") else _table(path, hints)
    for _, line in islice(_lines(path, Skipped()), tables.HEAD_LINES):
        if (platform := _captured_on(line)) in _CAPTURES:
            return Export("Zeeschuimer", (platform,), partial(_captures, path, platform))
        if "_" in line:
            return Export("tegracli", ("telegram",), partial(_telethon, _lines, path, hints))
        if not platform and twitter.is_twarc(line):
            return Export("twarc2", ("twitter",), partial(_twarc, path))
    raise ConfigError(
        f"{path}: this JSON is not as twarc2, Telegram Desktop, Telethon or tegracli write it, nor a Zeeschuimer "
        "capture of TikTok, Instagram or X. If another program has saved it again, import the original. "
        "Otherwise read it with a `file` connector and parser rules."
    )


def _lines(path: Path, skipped: Skipped) -> Iterator[tuple[int, Json]]:
    with tables.open_bytes(path) as file:
        for number, line in enumerate(iter(partial(file.readline, LONGEST_LINE), b""), 1):
            while len(line) == LONGEST_LINE and not line.endswith(b"\n"):
                line = file.readline(LONGEST_LINE)
            try:
                content = json.loads(line) if line.strip() else {}
            except (ValueError, RecursionError):
                content = None
            if type(content) is not dict:
                skipped.add(number, "not a whole JSON object in UTF-8")
            elif content:
                yield number, content


def _elements(path: Path, skipped: Skipped) -> Iterator[tuple[int, Json]]:
    number = 0
    with tables.open_bytes(path) as file:
        try:
            for number, item in enumerate(ijson.items(file, "item", use_float=True), 1):
                yield number, item
        except ijson.JSONError:
            skipped.add(number + 1, "the JSON breaks off, and nothing after this can be read")


def _twarc(path: Path, skipped: Skipped) -> Iterator[Reading]:
    for number, line in _lines(path, skipped):
        read = TwitterReplies("posts", line, {})
        for item in twitter.twarc_items(line):
            yield number, partial(twitter.from_twarc, item, read)


def _captured_on(line: Json) -> str:
    envelope = line.get("__import_meta") or line  # 4CAT turns a capture inside out
    return str(envelope.get("source_platform", "")).removesuffix(".com") if type(envelope) is dict else ""


def _captures(path: Path, platform: str, skipped: Skipped) -> Iterator[Reading]:
    """The envelope holds the researcher's own tokens, and none of it is kept."""
    for number, line in _lines(path, skipped):
        if _captured_on(line) == platform:
            yield number, partial(_CAPTURES[platform], line if "__import_meta" in line else line.get("data"))
        else:
            skipped.add(number, f"not a captured post on {platform}")


def _telethon(
    items: Callable[[Path, Skipped], Iterator[tuple[int, Json]]], path: Path, hints: Hints, skipped: Skipped
) -> Iterator[Reading]:
    profiles = path.with_name("profiles.jsonl")  # where tegracli's `group` keeps the channels' names
    for _, item in _lines(profiles, Skipped()) if profiles.is_file() and profiles != path else ():
        if "_" in item:
            yield 0, partial(_beside, item)
    for number, item in items(path, skipped):
        yield number, partial(telegram.from_telethon, item, hints.username)


def _beside(profile: Json) -> Findings:
    return telegram.from_telethon(profile, None) | {"is_beside": True}


def _desktop(path: Path, hints: Hints, skipped: Skipped) -> Iterator[Reading]:
    """Of a whole account's export, only public chats are read."""
    chat: dict[str, Json] = {}
    number, builder, messages = 0, None, {f"{each}.messages.item".lstrip(".") for each in _CHATS}
    with tables.open_bytes(path) as file:
        try:
            for prefix, event, value in ijson.parse(file, use_float=True):
                if prefix in messages and event == "start_map":
                    builder = ijson.ObjectBuilder()
                if builder:
                    builder.event(event, value)
                    if prefix in messages and event == "end_map":
                        number, is_alone = number + 1, prefix == "messages.item"
                        if is_alone or str(chat.get("type")).startswith("public_"):
                            username = hints.username if is_alone else None
                            yield number, partial(telegram.from_desktop, builder.value, chat, username)
                        else:
                            skipped.add(number, "in a private chat")
                        builder = None
                elif prefix in _CHATS and event == "start_map":
                    chat = {}
                elif event in ("string", "number") and prefix.rpartition(".")[0] in _CHATS:
                    chat[prefix.rpartition(".")[2]] = value
        except ijson.JSONError:
            skipped.add(number + 1, "the JSON breaks off, and nothing after this can be read")


def _table(path: Path, hints: Hints) -> Export | None:
    ours = {tables.column_name(theirs): name for name, theirs in hints.columns.items()}

    def fit(columns: list[str]) -> bool:
        names = {ours.get(name, name) for name in columns}
        return names >= meta.CROWDTANGLE or names >= meta.CONTENT_LIBRARY

    if (layout := tables.header_of(path, fit)) is None:
        return None
    columns = [ours.get(name, name) for name in layout.columns]

    def rows(skipped: Skipped) -> Iterator[tuple[int, meta.Row]]:
        for line, cells in tables.read_rows(path, layout, skipped.add):
            if not tables.repeats_header(cells, layout):
                yield line, {name: cell for name, cell in zip(columns, cells, strict=True) if cell not in ("", "NA")}

    def readings(read: Callable[[meta.Row], Findings], skipped: Skipped) -> Iterator[Reading]:
        for line, row in rows(skipped):
            for name in row.keys() & {"id", "facebook_id", "post_owner.id", "surface.id", "shared_post_id"}:
                tables.whole_id(row[name], path, line)
            yield line, partial(read, row)

    if "creation_time" in columns:
        return Export("Content Library", ("facebook", "instagram"), partial(readings, meta.from_content_library))
    first = (destination(row.get("url", "")).platform for _, row in rows(Skipped()))
    platform = next(filter({"facebook", "instagram"}.__contains__, first), None) or "facebook"
    return Export("CrowdTangle", (platform,), partial(readings, partial(meta.from_crowdtangle, hints=hints)))
