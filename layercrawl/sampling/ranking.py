"""Samplers that follow the edges to the best-ranked neighbours, and never use an edge twice."""

from abc import abstractmethod
from collections import defaultdict
from typing import ClassVar, Literal

import msgspec
from pydantic import Field

from layercrawl.connectors.base import Direction
from layercrawl.sampling.base import Pool, Round, Selection, Step
from layercrawl.sampling.walks import NO_START, InSteps, lacking, starts
from layercrawl.values import Size

MOST_IDLE_SWEEPS = 20  # in a row, in which every walker only jumped


class _State(msgspec.Struct):
    positions: list[str] = []
    sweeps: int = 0


class _Ranking(InSteps):
    is_undirected: ClassVar[bool]

    @abstractmethod
    def first_positions(self, round_: Round) -> list[str]: ...

    @abstractmethod
    def sweep(self, round_: Round, state: _State, used: defaultdict[str, list[str]]) -> list[Step]:
        """Move every walker once."""

    @property
    @abstractmethod
    def ranked_by(self) -> str: ...

    def select(self, round_: Round) -> Selection:
        state, steps = msgspec.convert(round_.state or {}, _State), list[Step]()
        state.positions = round_.current_keys(state.positions) or self.first_positions(round_)
        if not state.positions:
            return Selection([], round_.state, stopped=NO_START)
        last_moved = msgspec.to_builtins(state)
        while state.sweeps - last_moved["sweeps"] < MOST_IDLE_SWEEPS:
            found = round_.ask("unranked", positions=state.positions, score=self.ranked_by)
            if found["needed"]:
                return lacking(found["needed"], state, steps)
            state.sweeps += 1
            moves = self.sweep(round_, state, self._used(round_, found["around"], steps))
            steps += moves
            last_moved = msgspec.to_builtins(state) if moves else last_moved
        # The next command makes the same jumps, which find more only after new seeds or a looser filter.
        return Selection([], last_moved, steps, "exhausted: it finds no edge that it has not used")

    def _used(self, round_: Round, around: list[list[str]], unstored: list[Step]) -> defaultdict[str, list[str]]:
        keys = {name: names[0] for names in around for name in names}
        used = defaultdict[str, list[str]](list)
        for step in (*round_.samples.steps_at(round_.slot, list(keys)), *unstored):
            source, target = (keys.get(end or "", end or "") for end in step)
            for one, other in ((source, target), (target, source))[: 1 + self.is_undirected]:
                if one in keys and other not in used[one]:
                    used[one].append(other)
        return used


class RankDegree(_Ranking):
    walkers: Size = 10
    rho: float = Field(0.1, ge=0, le=1)
    score: Literal["fetched", "reported", "observed"] = "fetched"
    jump_to: Pool = "seeds"

    is_undirected: ClassVar[bool] = True

    @property
    def ranked_by(self) -> str:
        return self.score

    def first_positions(self, round_: Round) -> list[str]:
        return list(dict.fromkeys(starts(round_, "seeds", self.walkers, 0)))

    def sweep(self, round_: Round, state: _State, used: defaultdict[str, list[str]]) -> list[Step]:
        ranks = {"rho": self.rho, "score": self.score, "coefficients": round_.coefficients(state.sweeps)}
        moves = round_.ask("rank_degree", positions=state.positions, used=used, **ranks)["moves"]
        targets = [target for _, target in moves] or starts(round_, self.jump_to, self.walkers, state.sweeps)
        state.positions = list(dict.fromkeys(targets))
        # Two seeds may choose the edge between them from both ends.
        return list({frozenset(move): (move[0], move[1]) for move in reversed(moves)}.values())[::-1]


class Radices(_Ranking):
    walkers: Size = 10
    bootstrap: bool = False

    usual_direction: ClassVar[Direction] = "out"
    is_undirected: ClassVar[bool] = False

    @property
    def ranked_by(self) -> str:
        return "reported"

    @property
    def lists(self) -> Direction | None:
        return "both" if self.bootstrap else self.direction

    @property
    def records(self) -> Literal["mutual ties"]:
        return "mutual ties"

    def first_positions(self, round_: Round) -> list[str]:
        return starts(round_, "seeds", self.walkers, 0)

    def sweep(self, round_: Round, state: _State, used: defaultdict[str, list[str]]) -> list[Step]:
        moves, stuck = list[Step](), []
        for walker, at in enumerate(state.positions):
            draws = round_.coefficients(state.sweeps, walker)
            if found := round_.ask("radices", positions=[at], used={at: used[at]}, coefficients=draws)["moves"]:
                state.positions[walker] = target = found[0][1]
                used[at].append(target)
                moves.append((at, target))
            else:
                stuck.append(walker)
        if stuck:
            jumps = starts(round_, "known" if self.bootstrap else "seeds", len(stuck), state.sweeps)
            for walker, key in zip(stuck, jumps, strict=False):
                state.positions[walker] = key
        return moves
