"""The part of the Python API that describes, shares and erases from a collection."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Self

from layercrawl.errors import ConfigError
from layercrawl.files import Replacements
from layercrawl.reporting import Reporter
from layercrawl.results import File, Results
from layercrawl.sharing.methods import Methods, write_methods
from layercrawl.sharing.record import collection_record

if TYPE_CHECKING:
    from layercrawl.privacy.forgetting import Forgetting


class Keeping(Results):
    def methods(self, output: File | None = None) -> Methods:
        """A methods section as `text`, and its `record`. `output` gets the one, and a .json beside it the other."""
        file = Path(output).expanduser() if output else None
        if file and file.suffix.lower() not in (".md", ".txt"):
            raise ConfigError(f"{file}: end its name in .md or .txt. The record is written beside it, as .json.")
        with self._open() as space, space.graph_held_still(), Replacements() as files:
            methods = write_methods(collection_record(space))
            record = json.dumps(methods.record, ensure_ascii=False, indent=2)
            for path, text in ((file, methods.text), (file.with_suffix(".json"), record)) if file else ():
                space.check_output(path)
                with files.text(path) as written:
                    written.write(text)
            return methods

    def pack(self, path: File) -> list[str]:
        """Write one ZIP file from which others can make the same graph. Returns the names of the files in it."""
        from layercrawl.sharing.packs import pack

        with self._open() as space:
            return pack(space, Path(path).expanduser())

    @classmethod
    def unpack(cls, path: File, folder: File, *, reporter: Reporter | None = None) -> Self:
        """Make a project of a pack, in a new folder. Its graph is made when it is first needed."""
        from layercrawl.sharing.packs import unpack

        unpack(Path(path).expanduser(), Path(folder).expanduser())
        return cls(folder, reporter=reporter)

    def forget(
        self, *accounts: str, rejected: str | None = None, confirm: Callable[["Forgetting"], bool] = lambda _: True
    ) -> "Forgetting | None":
        """Erase these accounts for good, or all that this filter rule rejects. `confirm` is asked first."""
        from layercrawl.privacy.forgetting import forget

        with self._open() as space:
            return forget(space, accounts, rejected, confirm)
