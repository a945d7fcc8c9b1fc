"""A project as one checksummed file, with no secrets; and back."""

import json
import re
import shutil
import tempfile
import zipfile
import zlib
from hashlib import file_digest
from importlib.metadata import version
from pathlib import Path, PurePosixPath
from typing import Any

import yaml

from layercrawl import tables
from layercrawl.config import annotations
from layercrawl.config.loader import FILE_NAME
from layercrawl.config.source import Source
from layercrawl.errors import ConfigError, LayercrawlError
from layercrawl.files import replacing_bytes
from layercrawl.matching import decisions
from layercrawl.secrecy import as_variables
from layercrawl.workspace import ARCHIVE, Workspace

FORMAT = 1
MANIFEST = "manifest.json"
_PLAIN_NAME = re.compile(r"[^./\\:\x00-\x1f][^/\\:\x00-\x1f]*")


def pack(space: Workspace, path: Path) -> list[str]:
    """Returns the names of the files in it."""
    space.check_output(path)
    if path.resolve() in (space.folder / FILE_NAME, space.folder / ARCHIVE):
        raise ConfigError(f"{path}: this is the project's own file. Choose another name.")
    if space.journal.last() is None:
        raise LayercrawlError("Nothing has been collected yet, so there is nothing to pack.")
    own = (decisions.FILE_NAME, *annotations.FILES)
    files = {name: space.folder / name for name in own if (space.folder / name).is_file()}
    config = _portable(space, files)
    with tempfile.TemporaryDirectory(dir=space.scratch) as name:
        files |= {FILE_NAME: Path(name, FILE_NAME), ARCHIVE: Path(name, ARCHIVE)}
        files[FILE_NAME].write_text(yaml.safe_dump(config, allow_unicode=True, sort_keys=False), encoding="utf-8")
        space.journal.store.copy_to(files[ARCHIVE])
        manifest = {
            "format": FORMAT,
            "layercrawl": version("layercrawl"),
            "sha256": {each: _digest(file) for each, file in files.items()},
        }
        with (
            replacing_bytes(path) as binary,
            zipfile.ZipFile(binary, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as packed,
        ):
            packed.writestr(MANIFEST, json.dumps(manifest, indent=1))
            for each, file in files.items():
                packed.write(file, each)
    return sorted(files)


def _portable(space: Workspace, files: dict[str, Path]) -> dict[str, Any]:
    """The config less its server, comments and secrets. The lists and queries that it names are added to `files`."""

    def with_files(value: Any) -> Any:
        if isinstance(value, dict):
            return {name: with_files(each) for name, each in value.items()}
        if isinstance(value, list):
            return [with_files(each) for each in value]
        written, mark, sheet = value.partition("#") if isinstance(value, str) else ("", "", "")
        file = space.folder / written.replace("\\", "/")
        if not (
            re.search(r"\.(csv|tsv|txt|gz|xls[xm]|cypher)$", written, re.I) and len(written) < 250 and file.is_file()
        ):
            return value
        name = (
            next((name for name, known in files.items() if known == file), None)
            or f"files/{len(files) + 1}-{file.name}"
        )
        files[name] = file
        return f"{name}{mark}{sheet}"

    config: dict[str, Any] = {"name": space.name} | {
        name: each for name, each in space.source.data.items() if name != "neo4j" and each is not None
    }
    config |= {name: with_files(config[name]) for name in ("seeds", "sampler") if name in config}
    if (usual := space.folder / "sampler.cypher").is_file():
        files[usual.name] = usual
    layers = {}
    for name, written in config.get("layers", {}).items():
        layers[name] = {
            key: with_files(each) if key in ("filter", "sampler") else each for key, each in (written or {}).items()
        }
        for key, settings in space.config.layers[name].sources.items():
            if key in layers[name]:
                layers[name][key] = as_variables(layers[name][key], settings, f"{name}_{key}")
    return config | {"layers": layers}


def unpack(path: Path, folder: Path) -> list[str]:
    """It only writes files, and only once all have proved sound."""
    tables.existing_file(path)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise ConfigError(f"{folder} is not empty. Choose a new folder.")
    is_new = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with tempfile.TemporaryDirectory(dir=folder, prefix=".unpacking") as name, zipfile.ZipFile(path) as packed:
            names = _extract(packed, Path(name))
            config = Source(Path(name, FILE_NAME)).data
            if not isinstance(config, dict) or "neo4j" in config:  # a stranger's server could be sent the environment
                raise ValueError("its config names a Neo4j server, as no pack's does")
            for each in list(Path(name).iterdir()):
                each.rename(folder / each.name)
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        KeyError,
        TypeError,
        AttributeError,
        ValueError,
        RuntimeError,
    ) as error:
        if is_new:
            folder.rmdir()
        raise ConfigError(f"{path}: this is no sound pack: {error}. Nothing was unpacked.") from None
    return names


def _extract(packed: zipfile.ZipFile, folder: Path) -> list[str]:
    if packed.getinfo(MANIFEST).file_size > 2**20:
        raise ValueError("its manifest is too large")
    manifest = json.loads(packed.read(MANIFEST))
    if manifest["format"] > FORMAT:
        raise ValueError(f"it has format {manifest['format']}, and needs a newer layercrawl")
    digests = manifest["sha256"]
    if lacking := {FILE_NAME, ARCHIVE} - digests.keys():
        raise ValueError(f"it lacks {min(lacking)}")
    if sum(packed.getinfo(name).file_size for name in digests) > shutil.disk_usage(folder).free:
        raise ValueError("it holds more than this disk has room for")
    for name, digest in digests.items():
        parts = PurePosixPath(name).parts
        if not (
            parts[:-1] in ((), ("files",))
            and _PLAIN_NAME.fullmatch(parts[-1])
            and not parts[-1].startswith(f"{ARCHIVE}-")
        ):
            raise ValueError(f"it names the file {name!r}")
        (file := folder.joinpath(*parts)).parent.mkdir(exist_ok=True)
        with packed.open(name) as source, file.open("xb") as target:
            shutil.copyfileobj(source, target)
        if _digest(file) != digest:
            raise ValueError(f"{name} has changed since it was packed")
    return sorted(digests)


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()
