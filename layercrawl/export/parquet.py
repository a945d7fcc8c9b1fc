"""Parquet files, in which every value stays exactly as it is."""

from pathlib import Path

from layercrawl.errors import ConfigError
from layercrawl.export.extract import Network
from layercrawl.export.sheets import Sheet, as_texts, beside
from layercrawl.export.spreadsheets import write_codebook
from layercrawl.files import Replacements


def check_installed() -> None:
    from importlib.util import find_spec

    if not find_spec("pyarrow"):
        raise ConfigError("Parquet files need the package pyarrow. Install it with `pip install pyarrow`.")


def write_parquet_network(network: Network, path: Path, files: Replacements) -> None:
    _write(network.nodes, beside(path, "nodes"), files)
    _write(network.edges, beside(path, "edges"), files)


def write_parquet_table(sheet: Sheet, path: Path, files: Replacements) -> None:
    _write(sheet, path, files)
    write_codebook(sheet, path, files)


def _write(sheet: Sheet, path: Path, files: Replacements) -> None:
    import pyarrow as pa
    from pyarrow.parquet import ParquetWriter

    types = {"long": pa.int64(), "double": pa.float64(), "boolean": pa.bool_(), "time": pa.timestamp("us", "UTC")}
    schema = pa.schema({name: types.get(type_, pa.string()) for name, type_ in sheet.columns.items()})
    lists = [name for name, type_ in sheet.columns.items() if type_ == "list"]
    with files.binary(path) as file, ParquetWriter(file, schema) as writer:
        for chunk in sheet.chunks:
            writer.write_table(pa.table({**chunk, **{name: as_texts(chunk[name], "list") for name in lists}}, schema))
