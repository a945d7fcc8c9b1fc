"""A folder of donated data downloads: one ZIP or JSON file for each donor, who is known by the file's name."""

import json
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath
from typing import Any

from layercrawl.errors import ConfigError

LARGEST_MEMBER = 200 * 2**20


def donors(folder: Path) -> list[Path]:
    files = sorted(
        path for path in folder.iterdir() if path.suffix.lower() in (".zip", ".json") and path.name[0] != "."
    )
    if not files:
        raise ConfigError(f"{folder}: this folder holds no ZIP or JSON file.")
    return files


def documents(path: Path, members: Sequence[str]) -> Iterator[Any]:
    """Of a ZIP file only the members that are asked for are opened, since downloads hold private messages too."""
    place = str(path)
    try:
        if path.suffix.lower() == ".json":
            yield json.loads(path.read_bytes())
            return
        if not members:
            raise ConfigError("add `members`, the names of the JSON files to read inside each ZIP file.")
        with zipfile.ZipFile(path) as archive:
            for member in sorted(archive.infolist(), key=lambda each: each.filename):
                inner, place = PurePosixPath(member.filename.replace("\\", "/")), f"{path}: {member.filename}"
                if inner.name[:1] != "." and any(fnmatch(inner.name, each) or inner.match(each) for each in members):
                    if member.file_size > LARGEST_MEMBER:
                        raise ConfigError(f"{place} is larger than {LARGEST_MEMBER // 2**20} MB.")
                    yield json.loads(archive.read(member))
    except (ValueError, RuntimeError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise ConfigError(
            f"{place} cannot be read ({error}). Ask for it again, or move it out of the folder."
        ) from None
