"""Runs the matcher on a project's graph, and records what it finds."""

from dataclasses import dataclass

from layercrawl.archive.ledger import Ledger
from layercrawl.config.models import Mode
from layercrawl.errors import LayercrawlError
from layercrawl.graph.profiles import Profiles
from layercrawl.matching.profiles import Copy, Matches, Pair
from layercrawl.replay.blueprint import fingerprint
from layercrawl.workspace import Workspace


@dataclass(frozen=True)
class MatchReport:
    mode: Mode | None  # none where only seeds and decisions count
    actors: int
    accounts: dict[str, int]  # those that have an actor, by the `source` of their edge
    doubts: int


class Matching:
    """The graph must be up to date, and the project taken for crawling."""

    def __init__(self, space: Workspace) -> None:
        self._space, self._actors = space, space.upkeep.actors
        self._graph, self._ledger = Profiles(space.database, space.blueprint.naming), Ledger(space.journal)

    @property
    def last_mode(self) -> Mode | None:
        last = self._actors.matchings.last()
        return last.mode if last else None

    def keep_current(self) -> None:
        """Also before a hop, so that it makes no difference where a run was stopped."""
        settings, last = self._space.config.match, self._actors.matchings.last()
        is_due = settings.after_each_hop and self._ledger.last_hop()
        if is_due and not (last and (last.mode, last.basis) == (settings.mode, self._basis())):
            self.match(settings.mode)
        self._apply()

    def match(self, mode: Mode | None) -> None:
        """With no mode, takes all matches back."""
        matches = Matches([], [])
        if mode:
            from layercrawl.matching.matcher import match  # slow to import

            with self._space.reporter.progress("Matching accounts", is_brief=True):
                given = self._actors.assignment(self._actors.decisions())
                profiles = (profile for profile in self._graph.profiles() if profile.key not in given.shared)
                matches = match(profiles, mode, given.settled(), self._graph)
        if mode or self.last_mode:
            self._actors.matchings.add_matches(self._ledger.last_hop(), mode, self._basis(), matches)
        self._apply()

    def doubts(self) -> list[Pair]:
        present = self._actors.present()
        return [
            pair
            for pair in self._actors.current(self._actors.matchings.matches().doubts)
            if not present.has_together(pair.one, pair.other) and not present.objection(pair.one, pair.other)
        ]

    def report(self) -> MatchReport:
        found = self._space.database.rows("actors/totals")[0]
        sources = dict.fromkeys(("seed", "manual", "matched"), 0) | dict(found["sources"])
        return MatchReport(self.last_mode, found["actors"], sources, len(self.doubts()))

    def link_copies(self, *, is_undoing: bool) -> int:
        from layercrawl.matching.copies import find_copies

        if hop := self._ledger.open_hop():
            raise LayercrawlError(f"Hop {hop} is unfinished. Run `layercrawl hop` first.")
        with self._space.reporter.progress("Comparing messages", is_brief=True):
            copies = list[Copy]() if is_undoing else find_copies(self._graph)
        if copies != self._actors.matchings.copies():
            self._actors.matchings.add_copies(self._ledger.last_hop(), copies)
            self._space.upkeep.replay.catch_up()
            self._apply()
        return len(copies)

    def _basis(self) -> str:
        rules = self._space.blueprint.rule_fingerprints()
        return fingerprint([self._space.marker.applied, rules, [each[:3] for each in self._actors.file.read()]])

    def _apply(self) -> None:
        with self._space.graph_held_still():
            self._actors.bring_up_to_date()
