"""Writing files so that none is ever left half done."""

import glob
import io
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, Self, TextIO


class Replacements:
    """Files that take their places together, once all of them are whole."""

    def __init__(self, *, is_sole_writer: bool = False) -> None:
        self._is_sole_writer = is_sole_writer  # so any other partial file was left by a killed command
        self.partials: dict[Path, Path] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        try:
            for path, partial in () if error else self.partials.items():
                partial.replace(path)
        finally:
            for partial in self.partials.values():
                partial.unlink(missing_ok=True)

    def binary(self, path: Path, *, private: bool = False) -> BinaryIO:
        for left_over in (
            path.parent.glob(f".{glob.escape(path.name)}.????????.partial") if self._is_sole_writer else ()
        ):
            left_over.unlink()
        self.partials[path] = path.with_name(f".{path.name}.{secrets.token_hex(4)}.partial")
        mode = 0o600 if private else 0o666
        return open(self.partials[path], "xb", opener=lambda at, how: os.open(at, how, mode))

    def text(self, path: Path, *, private: bool = False, encoding: str = "utf-8") -> TextIO:
        return io.TextIOWrapper(self.binary(path, private=private), encoding=encoding, newline="")


@contextmanager
def replacing_bytes(path: Path) -> Iterator[BinaryIO]:
    with Replacements() as files, files.binary(path) as file:
        yield file


@contextmanager
def replacing(path: Path, *, private: bool = False) -> Iterator[TextIO]:
    with Replacements() as files, files.text(path, private=private) as file:
        yield file
