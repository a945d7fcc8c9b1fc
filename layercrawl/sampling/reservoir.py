"""Neighbour reservoir sampling: a connected sample of a fixed size, whose members are swapped ever more rarely."""

from dataclasses import replace
from typing import Any, Literal

import msgspec

from layercrawl.draws import uniforms
from layercrawl.sampling.base import Round, Selection
from layercrawl.sampling.walks import InSteps, RandomWalk, lacking
from layercrawl.values import Size

ATTEMPTS_PER_MEMBER = 100


class _State(msgspec.Struct):
    members: list[str] = []
    walk: Any = None
    attempts: int = 0
    passes: int = 0  # of the coin
    swap: list[str] = []  # who comes, who goes, and who led to the newcomer, until that has been fetched


class Reservoir(InSteps):
    size: Size = 100
    max_attempts: Size | None = None

    @property
    def records(self) -> Literal["members"]:
        return "members"

    @property
    def most_attempts(self) -> int:
        return self.max_attempts or ATTEMPTS_PER_MEMBER * self.size

    @property
    def first_walk(self) -> RandomWalk:
        """Finds the first members. It ignores direction, so that it never has to jump away from them."""
        return RandomWalk(
            type="random_walk", kinds=self.kinds, from_layers=self.from_layers, layer_weights=self.layer_weights
        )

    def select(self, round_: Round) -> Selection:
        state = msgspec.convert(round_.state or {}, _State)
        current = round_.current_keys([*state.members, *state.swap])
        state.members, state.swap = list(dict.fromkeys(current[: len(state.members)])), current[len(state.members) :]
        if not state.attempts and len(state.members) < self.size and (unfilled := self._fill(round_, state)):
            return unfilled
        most = self.most_attempts
        while state.swap or state.attempts < most:
            if state.swap:
                found = round_.ask("unranked", positions=state.swap[:1], score=None)
                if found["needed"]:
                    return lacking([[state.swap[0], state.swap[2], found["needed"][0][2]]], state, [])
                if round_.ask("readable", key=state.swap[0])["is_readable"] and state.swap[0] not in state.members:
                    state.members[state.members.index(state.swap[1])] = state.swap[0]
                state.swap = []
            elif not self._attempt(round_, state):
                return Selection([], msgspec.to_builtins(state), (), "exhausted: no account is next to the sample")
        return Selection([], msgspec.to_builtins(state), (), f"max_attempts ({most:,}) is reached; raise it to go on")

    def _fill(self, round_: Round, state: _State) -> Selection | None:
        walker = self.first_walk
        walked = walker.select(replace(round_, sampler=walker, state=state.walk))
        for source, key in walked.steps:
            if key and len(state.members) < self.size:
                state.members = list(dict.fromkeys([*state.members, key])) if source else [key]
        state.walk = walked.state
        is_full = len(state.members) == self.size
        return None if is_full else Selection(walked.picks, msgspec.to_builtins(state), (), walked.stopped)

    def _attempt(self, round_: Round, state: _State) -> bool:
        coin, who, *_ = uniforms(round_.random_seed, round_.slot, "attempt", state.attempts + 1)
        if coin < self.size / (self.size + state.attempts + 1):
            found = round_.ask("reservoir", members=state.members, coefficients=round_.coefficients(state.attempts))
            if not found["drawn"]:
                return False
            (newcomer, tied, _), leaver = found["drawn"], state.members[int(who * len(state.members))]
            state.passes += 1
            if _is_connected({*state.members, newcomer} - {leaver}, [*found["inside"], (newcomer, tied)]):
                state.swap = [newcomer, leaver, min(tied)]
        state.attempts += 1
        return True


def _is_connected(accounts: set[str], lists: list[tuple[str, list[str]]]) -> bool:
    neighbours: dict[str, set[str]] = {key: set() for key in accounts}
    for key, others in lists:
        for other in accounts.intersection(others) if key in accounts else ():
            neighbours[key].add(other)
            neighbours[other].add(key)
    reached, edge = set[str](), {min(accounts)}
    while edge:
        reached |= edge
        edge = set[str]().union(*(neighbours[key] for key in edge)) - reached
    return reached == accounts
