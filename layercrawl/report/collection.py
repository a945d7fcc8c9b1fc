"""The accounts and ties that a report is computed from."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from layercrawl.config.columns import property_name
from layercrawl.errors import ConfigError, suggestion
from layercrawl.export.extract import Extract
from layercrawl.export.frames import sheet_frame
from layercrawl.export.sheets import Sheet, Type, each_known, text
from layercrawl.graph.cut import Cut
from layercrawl.graph.database import Database
from layercrawl.graph.reader import Reader
from layercrawl.parsing.rows import Props
from layercrawl.reporting import Advance

_COLUMNS: dict[str, Type] = {
    **dict.fromkeys(("key", "label", "layer", "state", "reason", "rejected"), "string"),
    "hop": "long",
    "discovered_hop": "long",
    "truncated": "boolean",
    "seed": "boolean",
}


@dataclass(frozen=True)
class Collection:
    accounts: pd.DataFrame  # the rejected too. `group` is there if the report has groups
    ties: pd.DataFrame  # those that count, less self-loops; the ends are rows of `accounts`
    self_loops: int
    actors: list[tuple[Props, dict[str, int]]]

    @property
    def kept(self) -> pd.DataFrame:
        return self.accounts[self.accounts["rejected"].isna()]

    def at_ends(self, column: str) -> pd.DataFrame:
        """The ties, with each end's value of a column in its place."""
        values = self.accounts[column].astype("category")
        return self.ties.assign(**{end: values.array.take(self.ties[end]) for end in ("source", "target")})


def read_collection(database: Database, project_id: str, by: str | None, advance: Advance) -> Collection:
    everything = Reader(database, Cut(rejected=True))
    actors = everything.actors()
    accounts = _accounts(Extract(everything, advance, [], project_id).table("accounts"), actors, by)
    places = {key: place for place, key in enumerate(accounts["key"].tolist())}
    kinds: dict[str, int] = {}
    columns: dict[str, list[Any]] = {name: [np.empty(0, np.int32)] for name in ("source", "target", "kind", "weight")}
    for chunk in Extract(Reader(database, Cut()), advance, [], project_id).network_edges().chunks:
        for kind in sorted(set(chunk["kind"])):
            kinds.setdefault(kind, len(kinds))
        for name, codes in (("source", places), ("target", places), ("kind", kinds)):
            columns[name].append(np.fromiter(map(codes.__getitem__, chunk[name]), np.int32))
        columns["weight"].append(np.array(chunk["weight"], float))
    ties = pd.DataFrame({name: np.concatenate(parts) for name, parts in columns.items()})
    ties["kind"] = pd.Categorical.from_codes(ties["kind"], pd.Index(list(kinds), dtype="string"))
    is_loop = ties["source"] == ties["target"]
    ties = ties[~is_loop].reset_index(drop=True)
    _add_degrees(accounts, ties)
    return Collection(accounts, ties, int(is_loop.sum()), actors)


def _accounts(sheet: Sheet, actors: list[tuple[Props, dict[str, int]]], by: str | None) -> pd.DataFrame:
    known = {*sheet.columns, *(name for actor, _ in actors for name in actor if name[0] != "_")}
    column = by and _property(by, known)
    wanted = {name: name for name in _COLUMNS} | ({"group": column} if column else {})
    chunks = (
        {name: chunk.get(stored) or [None] * len(chunk["key"]) for name, stored in wanted.items()}
        for chunk in sheet.chunks
    )
    accounts = sheet_frame(Sheet({name: _COLUMNS.get(name, "list") for name in wanted}, chunks))
    if column:
        of_actors = {key: text(actor[column]) for actor, keys in actors if column in actor for key in keys}
        own = pd.Series(each_known(text, accounts["group"].tolist()), dtype="string")
        accounts["group"] = own.fillna(accounts["key"].map(of_actors).astype("string"))
    for name in ("truncated", "seed"):
        accounts[name] = accounts[name].fillna(False).astype(bool)
    accounts["is_fetched"] = (accounts["state"] == "fetched").astype(bool)
    return accounts


def _property(written: str, known: set[str]) -> str:
    """As it is stored, or as it heads a column of the researcher's table."""
    plain = property_name(written.lower())
    for name in (f"coded_{plain}", written, plain):
        if name in known:
            return name
    raise ConfigError(f'--by: no account has the property "{written}". {suggestion(written, known)}')


def _add_degrees(accounts: pd.DataFrame, ties: pd.DataFrame) -> None:
    """Distinct neighbours, whatever the kinds of tie."""
    size = len(accounts)
    pairs = pd.unique(ties["source"].to_numpy(np.int64) * size + ties["target"].to_numpy())
    sources, targets = np.divmod(pairs, max(size, 1))
    accounts["out_degree"] = np.bincount(sources, minlength=size)
    accounts["in_degree"] = np.bincount(targets, minlength=size)
