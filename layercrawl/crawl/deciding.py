"""Turns the researcher's word on who is who into rows of actors.csv."""

from collections.abc import Sequence
from itertools import combinations

from layercrawl.errors import ConfigError
from layercrawl.matching.decisions import Decision
from layercrawl.workspace import Workspace


class Deciding:
    def __init__(self, space: Workspace) -> None:
        self._space, self._actors = space, space.upkeep.actors

    def link(self, keys: Sequence[str], actor: str | None) -> None:
        if actor:
            self.add([Decision(key, "actor", actor) for key in keys])
        elif len(keys) < 2:
            raise ConfigError("Give two different accounts or more, or name an actor with --actor.")
        else:  # every pair, so that the others stay together when one is unlinked
            self.add([Decision(one, "same_as", other) for one, other in combinations(keys, 2)])

    def unlink(self, key: str, other: str | None) -> None:
        others = [other] if other else [each for each in self._actors.present().accounts_with(key) if each != key]
        own = [each for each in self._actors.decisions() if key in each.accounts and each.verdict != "apart_from"]
        if other is None and key in self._actors.assignment([]).seed_accounts:
            raise ConfigError(f"The seeds give {key} its actor. Change them, or unlink the other account.")
        if not (others or own):
            raise ConfigError(f"{key} has no actor. To keep it apart from an account, name that too.")
        self.add([Decision(key, "apart_from", each) for each in others], removed=[] if other else own, yielding=key)

    def undo(self, keys: Sequence[str]) -> None:
        decisions = self._actors.decisions()
        for key in keys:
            if not any(key in each.accounts for each in decisions):
                raise ConfigError(f"{self._actors.file.path.name} holds no decision on {key}. See `match unlink`.")
        self.add([], removed=[each for each in decisions if set(each.accounts) & set(keys)])

    def add(self, new: Sequence[Decision], removed: Sequence[Decision] = (), yielding: str | None = None) -> None:
        """Earlier decisions that the new ones contradict are taken out: if there is a choice, those on `yielding`."""
        old = [each for each in self._actors.decisions() if each not in removed]
        lost_before = self._actors.assignment(old).overruled
        standing = [each for each in old if each not in lost_before]
        standing.sort(key=lambda each: yielding not in each.accounts)
        overruled = self._actors.assignment([*standing, *new]).overruled
        for decision in new:
            if why := overruled.get(decision):
                raise ConfigError(f"Nothing was changed. It cannot be that {decision}: {why}.")
        known = {_content(each) for each in standing}
        self._actors.file.edit([*removed, *overruled], [each for each in new if _content(each) not in known])
        for decision in overruled:
            self._space.reporter.note(f"This replaces your decision that {decision}.")


def _content(decision: Decision) -> tuple[str, frozenset[str]]:
    return decision.verdict, frozenset((decision.account, decision.other))
