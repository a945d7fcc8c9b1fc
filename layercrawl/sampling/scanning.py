"""Samplers that choose among the candidates anew in each round. Each one's rule is the Cypher file of its name."""

import re
from functools import partial
from pathlib import Path
from typing import Any, Literal

from layercrawl import tables
from layercrawl.errors import ConfigError, QueryError
from layercrawl.sampling.base import PER_HOP_IN_STEPS, Pick, Round, Sampler, Selection
from layercrawl.values import Count, Size

FIRST_LOOK = 3  # candidates scored in full for each one wanted


class Seeds(Sampler):
    """Not for configs: each layer runs it ahead of its own sampler."""

    def select(self, round_: Round) -> Selection:
        imported = round_.picks("imported") if round_.samples.has_imports() else []
        return Selection([*round_.picks("seeds"), *imported])


class HandPicked(Sampler):
    """Likewise, for the accounts that the researcher has marked `include`."""

    def select(self, round_: Round) -> Selection:
        return Selection(round_.picks("manual"))


class ActorsAccounts(Sampler):
    """Likewise, but beside the layer's sampler: the accounts of actors that were fetched on another layer."""

    def select(self, round_: Round) -> Selection:
        return Selection(round_.picks("actors"))


class SeedsOnly(Sampler):
    def select(self, round_: Round) -> Selection:
        return Selection([], stopped="no seed or hand-picked account is left to fetch")


class BreadthFirst(Sampler):
    max_depth: Count | None = None

    @property
    def draws_or_ranks(self) -> bool:
        return False

    def select(self, round_: Round) -> Selection:
        """Its state is where the queue starts among all selected accounts, for each set of layers."""
        cursors, layers = dict(round_.state or {}), " ".join(round_.layers)
        # When the queue is empty, an account that is long done may have gained a candidate, as by a looser filter.
        for start in dict.fromkeys([cursors.get(layers, 0), 0]):
            if level := self._level(round_, start):
                return Selection([pick for pick, _ in level], cursors | {layers: level[0][1]})
        return Selection([], round_.state, stopped=_within(self.max_depth))

    def _level(self, round_: Round, start: int) -> list[tuple[Pick, int]]:
        level: dict[str, tuple[Pick, int]] = {}
        for heads, turns in round_.samples.earliest_first(start):
            # One order for all rounds, so that a level which a budget has cut goes on as it would have.
            found = round_.ask("bfs", heads=heads, max_depth=self.max_depth, coefficients=round_.coefficients())
            for key, parent, depth, place in found["queue"]:
                if len(level) == round_.room or (level and depth > next(iter(level.values()))[0].depth):
                    return list(level.values())
                level.setdefault(key, (Pick(key, parent, depth), turns[place]))
        return list(level.values())


class DepthFirst(Sampler):
    max_depth: Count | None = None
    per_hop: Size | None = PER_HOP_IN_STEPS

    def select(self, round_: Round) -> Selection:
        for heads in round_.samples.latest_first():
            if picks := round_.picks("dfs", heads=heads, max_depth=self.max_depth):
                return Selection(picks)
        return Selection([], stopped=_within(self.max_depth))


def _within(max_depth: int | None) -> str | None:
    return None if max_depth is None else f"no candidates within max_depth ({max_depth})"


class Random(Sampler):
    k: Size = 100

    def select(self, round_: Round) -> Selection:
        return Selection(round_.picks("random", limit=min(self.k, round_.room)))


class Degree(Sampler):
    k: Size = 100
    score: Literal["observed", "weighted", "reported"] = "observed"
    scope: Literal["all", "last_hop"] = "all"

    def select(self, round_: Round) -> Selection:
        limit = min(self.k, round_.room)
        since = round_.ask("last_found")["hop"] or 0 if self.scope == "last_hop" else 0
        best = round_.database.in_parts(partial(self._best, round_, limit, since))
        ranked = sorted((-score, draw, key, parent) for key, parent, score, draw in best)
        return Selection([Pick(key, parent) for _, _, key, parent in ranked[:limit]])

    def _best(self, round_: Round, limit: int, since: int, part: dict[str, int]) -> list[list[Any]]:
        looked_at = round_.kept.get("looked_at", FIRST_LOOK * limit)
        while True:  # until nobody who was not looked at could be among the best
            found = round_.ask("degree", limit=limit, score=self.score, looked_at=looked_at, found_since=since, **part)
            best = list(found["best"])
            if not found["has_more"] or (len(best) == limit and best[-1][2] > found["lowest_bound"]):
                round_.kept["looked_at"] = looked_at
                return best
            looked_at *= FIRST_LOOK


class OwnQuery(Sampler):
    """The researcher's Cypher, which returns `key` and perhaps `parent`."""

    query: str = "sampler.cypher"

    @property
    def draws_or_ranks(self) -> bool:
        return False

    def check(self, folder: Path) -> str:
        text = self.query
        if text.endswith(".cypher"):
            try:
                with tables.open_text(tables.existing_file(folder / text)) as file:
                    text = file.read()
            except ConfigError as error:
                raise ValueError(f"{error} Put the query into it, or into `query`.") from None
        if re.search(r"\b(rand|randomUUID)\s*\(", text, re.I):
            raise ValueError("rand() gives another sample each time. Draw with $coefficients, as random.cypher does.")
        return text.strip().removesuffix(";")

    def select(self, round_: Round) -> Selection:
        text = self.check(round_.folder)
        try:
            rows = round_.run(text, layer=round_.layers[0])
        except QueryError as error:
            raise ConfigError(f"The sampler's query failed. {error}") from None
        if not all(isinstance(row.get("key"), str) and isinstance(row.get("parent"), str | None) for row in rows):
            raise ConfigError("The sampler's query must return accounts' keys, as in `RETURN account.key AS key`.")
        # Rows have no reproducible order unless the query gives them one.
        in_order = bool(re.search(r"\bORDER\s+BY\b", text, re.I))
        picks = round_.picks("eligible", picks=[(row["key"], row.get("parent")) for row in rows], in_order=in_order)
        return Selection(picks, stopped=f"no candidates among the {len(rows):,} accounts that its query returned")
