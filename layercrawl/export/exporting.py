"""Chooses a format by the file's extension, writes all of an export or none of it, and records what it holds."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from layercrawl.errors import ConfigError
from layercrawl.export import parquet, spreadsheets
from layercrawl.export.extract import Extract, Network, TableName
from layercrawl.export.mpx import write_mpx
from layercrawl.export.sheets import Sheet
from layercrawl.export.xml import write_gexf, write_graphml
from layercrawl.files import Replacements
from layercrawl.graph.cut import Cut

NETWORKS: dict[str, Callable[[Network, Path, Replacements], None]] = {
    ".graphml": write_graphml,
    ".gexf": write_gexf,
    ".csv": spreadsheets.write_gephi_tables,
    ".parquet": parquet.write_parquet_network,
    ".mpx": write_mpx,
}
TABLES: dict[str, Callable[[Sheet, Path, Replacements], None]] = {
    ".csv": spreadsheets.write_csv_table,
    ".xlsx": spreadsheets.write_excel_table,
    ".parquet": parquet.write_parquet_table,
}
_NODES = {"accounts": "accounts", "messages": "accounts and messages", "actors": "actors and accounts"}


@dataclass(frozen=True)
class Exported:
    files: list[Path]
    record: Path  # the options and counts, as JSON
    holds: str  # what the nodes or rows are, such as "accounts and messages"
    nodes: int
    never_fetched: int
    edges: int | None  # None for a flat table
    caveats: list[str]

    @property
    def path(self) -> Path:
        return self.files[0]


def check_request(path: Path, cut: Cut, table: TableName | None) -> None:
    suffix = path.suffix.lower()
    if table not in (None, "accounts", "messages"):
        raise ConfigError(f'--table: unknown value "{table}". Choose accounts or messages.')
    if suffix not in (formats := TABLES if table else NETWORKS):
        other = " For a flat table, add --table accounts or --table messages." * (suffix in TABLES)
        what = "table" if table else "network"
        raise ConfigError(f"{path}: the format goes by the extension, which for a {what} is {_or(formats)}.{other}")
    if table:
        check_table(cut, table)
    if suffix == ".parquet":
        parquet.check_installed()


def check_table(cut: Cut, table: TableName) -> None:
    unfit = {"level": cut.level not in ("accounts", table), "kind": cut.kind, "shared": cut.shared}
    unfit |= {"since": cut.since, "until": cut.until} if table == "accounts" else {"sampled": cut.sampled}
    if name := next((name for name, is_given in unfit.items() if is_given), None):
        raise ConfigError(f"--{name} does not apply to the table of {table}.")


def write_export(
    extract: Extract, table: TableName | None, path: Path, files: Replacements, about: dict[str, Any]
) -> Exported:
    """`about` is what the record says of the project."""
    suffix, cut, earlier = path.suffix.lower(), extract.cut, len(files.partials)
    if table:
        TABLES[suffix](extract.table(table), path, files)
    else:
        NETWORKS[suffix](extract.network(with_days=suffix == ".gexf"), path, files)
    exported = Exported(
        files=list(files.partials)[earlier:],
        record=path.with_name(f"{path.name}.json"),
        holds=table or _NODES[cut.level],
        nodes=extract.nodes,
        never_fetched=extract.never_fetched,
        edges=None if table else extract.edges,
        caveats=extract.caveats(),
    )
    record = about | {
        "layercrawl": version("layercrawl"),
        "files": [file.name for file in exported.files],
        "options": cut.model_dump(mode="json") | {"table": table},
        "counts": {name: getattr(exported, name) for name in ("nodes", "never_fetched", "edges")},
        "caveats": exported.caveats,
    }
    with files.text(exported.record) as file:
        print(json.dumps(record, ensure_ascii=False, indent=2), file=file)
    return exported


def _or(choices: dict[str, Any]) -> str:
    *others, last = choices
    return f"{', '.join(others)} or {last}"
