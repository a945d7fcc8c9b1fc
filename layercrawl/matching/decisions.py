"""actors.csv: what the researcher has decided about who is who."""

import csv
import io
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from layercrawl import tables
from layercrawl.config.accounts import actor_name
from layercrawl.errors import ConfigError
from layercrawl.files import replacing
from layercrawl.links.recognising import destination
from layercrawl.naming import Naming

FILE_NAME = "actors.csv"
Verdict = Literal["same_as", "apart_from", "actor"]
VERDICTS: tuple[Verdict, ...] = ("same_as", "apart_from", "actor")
_HEADER = f"account,{','.join(VERDICTS)}\n"


class Decision(NamedTuple):
    account: str
    verdict: Verdict
    other: str  # an account's key, or an actor's name
    line: int = 0  # until it is written

    @property
    def accounts(self) -> tuple[str, ...]:
        return (self.account,) if self.verdict == "actor" else (self.account, self.other)

    def __str__(self) -> str:
        words = {"same_as": "is the same actor as", "apart_from": "is another actor than", "actor": "belongs to"}
        return f"{self.account} {words[self.verdict]} {self.other}"


def key_in(cell: str, naming: Naming, place: str) -> str:
    link = naming.link(cell) if "/" in cell else destination(cell)
    if link.kind == "account":
        return str(naming.linked(link))
    layer, _, name = (each.strip() for each in cell.partition(":"))
    if not name or name.startswith("//"):
        raise ConfigError(
            f'{place}: "{cell[:200]}" names no account. Give its key, such as telegram:durov, or its URL.'
        )
    return naming.account(naming.layer_for(layer), name)


class DecisionFile:
    def __init__(self, folder: Path, naming: Naming) -> None:
        self.path, self._naming = folder / FILE_NAME, naming

    def read(self) -> list[Decision]:
        layout = self._layout()
        rows = tables.read_rows(self.path, layout) if layout else ()
        return [
            decision
            for line, cells in rows
            if layout and not tables.repeats_header(cells, layout)
            for decision in self._decisions(line, dict(zip(layout.columns, cells, strict=True)))
        ]

    def edit(self, removed: Collection[Decision], added: Sequence[Decision]) -> None:
        """Every other line stays as the researcher wrote it."""
        layout, lines = self._layout(), [_HEADER]
        if layout:
            with tables.open_text(self.path) as file:
                lines = [line.removesuffix("\n") + "\n" for line in file]
        layout = layout or tables.Layout(",", ["account", *VERDICTS], 1)
        lacking = sorted({each.verdict for each in added} - set(layout.columns))
        at, columns = layout.header_line - 1, [*layout.columns, *lacking]
        lines[at] = layout.separator.join([lines[at].removesuffix("\n"), *lacking]) + "\n"
        for number in sorted({each.line for each in removed}, reverse=True):
            reader = csv.reader(lines[number - 1 :], delimiter=layout.separator, skipinitialspace=True)
            cleared = {each.verdict for each in removed if each.line == number}
            row = {name: cell for name, cell in zip(columns, next(reader), strict=False) if name not in cleared}
            has_more = any(row.get(name, "").strip() for name in VERDICTS)
            lines[number - 1 : number - 1 + reader.line_num] = [_line(row, columns, layout)] * has_more
        lines += (_line({"account": each.account, each.verdict: each.other}, columns, layout) for each in added)
        if lines == [_HEADER]:
            self.path.unlink(missing_ok=True)
            return
        with replacing(self.path) as file:
            file.write("\ufeff" * (not all(map(str.isascii, lines))) + "".join(lines))  # for Excel

    def _layout(self) -> tables.Layout | None:
        if not self.path.is_file() or not "".join(tables.head(self.path)).strip():
            return None
        layout = tables.header_of(self.path, lambda columns: "account" in columns and len({*columns} & {*VERDICTS}))
        if layout is None:
            raise ConfigError(
                f'{self.path}: this file holds your decisions for `match`, and needs the header "{_HEADER.strip()}". '
                "If it is another table, rename it."
            )
        return layout

    def _decisions(self, line: int, row: dict[str, str]) -> Iterator[Decision]:
        place = f"{self.path}:{line}"
        account = key_in(row["account"], self._naming, place)
        if not any(row.get(verdict) for verdict in VERDICTS):
            raise ConfigError(f"{place}: this row decides nothing. Fill in one of {', '.join(VERDICTS)}.")
        for verdict in VERDICTS:
            if cell := row.get(verdict):
                cell = cell[1:] if tables.inert(cell[1:]) == cell else cell
                other = actor_name(cell) if verdict == "actor" else key_in(cell, self._naming, place)
                yield Decision(account, verdict, other or "", line)


def _line(row: dict[str, str], columns: list[str], layout: tables.Layout) -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=layout.separator, lineterminator="\n").writerow(
        tables.inert(row.get(name, "")) for name in columns
    )
    return text.getvalue()
