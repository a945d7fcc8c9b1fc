"""Chooses the part of the network that is drawn, and gathers what its script shows."""

from datetime import datetime
from typing import Any

import pandas as pd

from layercrawl.export.sheets import legible, text
from layercrawl.graph.reader import Reader
from layercrawl.parsing.rows import Props
from layercrawl.report.collection import Collection

MOST_ACCOUNTS = 1000
MOST_TIES = 6000
LONGEST_DETAIL = 400
_DETAILS = ("bio", "followers", "reason", "sampler", "parent", "covered_from", "covered_until")


def drawing(collection: Collection, reader: Reader) -> dict[str, Any]:
    accounts = _top_accounts(collection.kept)
    places = pd.Series(range(len(accounts)), accounts.index)
    among = collection.ties[collection.ties["source"].isin(places.index) & collection.ties["target"].isin(places.index)]
    ties = _top_ties(among)
    keys = accounts["key"].tolist()
    place_of = {key: place for place, key in enumerate(keys)}
    rows = accounts.astype(object).where(accounts.notna(), None).to_dict("records")
    actors = ((actor["name"], [place_of[key] for key in own if key in place_of]) for actor, own in collection.actors)
    return {
        "accounts": [_account(row, stored) for row, stored in zip(rows, reader.accounts(keys), strict=True)],
        "ties": [
            *zip(
                *(places[ties[end]].tolist() for end in ("source", "target")), ties["kind"], ties["weight"], strict=True
            )
        ],
        "tiesAmong": len(among),
        "actors": [{"name": legible(name), "accounts": drawn} for name, drawn in actors if drawn],
    }


def _top_accounts(accounts: pd.DataFrame) -> pd.DataFrame:
    """The layers take turns, or a large one would crowd out the rest."""
    ranked = accounts.loc[
        (accounts["in_degree"] + accounts["out_degree"]).sort_values(ascending=False, kind="stable").index
    ]
    turns = ranked.groupby("layer").cumcount()
    return accounts.loc[turns.sort_values(kind="stable").index[:MOST_ACCOUNTS].sort_values()]


def _top_ties(ties: pd.DataFrame) -> pd.DataFrame:
    """The accounts take turns likewise. Equal weights are shuffled, since the order of keys would favour some."""
    ranked = ties.sample(frac=1, random_state=0).sort_values("weight", ascending=False, kind="stable")
    turns = pd.concat([ranked.groupby(end).cumcount() for end in ("source", "target")], axis=1).min(axis=1)
    return ties.loc[turns.sort_values(kind="stable").index[:MOST_TIES].sort_values()]


def _account(row: dict[Any, Any], stored: Props) -> dict[str, Any]:
    names = [name for name in (*_DETAILS, *stored.get("_annotated", ())) if name in stored and name[0] != "_"]
    shown = ("key", "layer", "state", "hop", "discovered_hop", "truncated", "seed", "in_degree", "out_degree", "group")
    return {name: row.get(name) for name in shown} | {
        "label": legible(row["label"] or row["key"])[:LONGEST_DETAIL],
        "url": stored.get("url"),
        "details": [[name, _detail(name, stored[name])] for name in names],
    }


def _detail(name: str, value: Any) -> str:
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d}"
    return f"{value:,}" if name == "followers" and type(value) is int else legible(text(value))[:LONGEST_DETAIL]
