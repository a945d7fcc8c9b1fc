"""Keeps the graph's actors true to the seeds, to actors.csv and to the last matching."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from layercrawl.archive.journal import Journal
from layercrawl.archive.matchings import Matchings
from layercrawl.graph.actors import current_keys, lay_over, seed_actors
from layercrawl.graph.database import Database
from layercrawl.graph.marker import Marker
from layercrawl.matching.assignment import Assignment
from layercrawl.matching.decisions import Decision, DecisionFile
from layercrawl.matching.profiles import Pair
from layercrawl.naming import Naming
from layercrawl.replay.blueprint import fingerprint
from layercrawl.reporting import Reporter, counted


class Actors:
    def __init__(
        self, folder: Path, naming: Naming, journal: Journal, database: Database, marker: Marker, reporter: Reporter
    ) -> None:
        self.file, self.matchings = DecisionFile(folder, naming), Matchings(journal)
        self._naming, self._database, self._marker, self._reporter = naming, database, marker, reporter

    def bring_up_to_date(self) -> None:
        written, last = self.file.read(), self.matchings.last()
        current = fingerprint([written, last, self._marker.applied]) if written or last else None
        if self._marker.values.get("actors") == current or not self._marker.applied:
            return
        self._marker.set(actors="half applied")
        decisions = self.decisions(written)
        assignment = self.assignment(decisions, self.current(self.matchings.matches().links))
        lay_over(self._database, assignment, self._naming)
        self._marker.set(actors=current)
        for decision, why in reversed(assignment.overruled.items()):
            self._reporter.note(f"{self.file.path}:{decision.line}: not applied, since {why}.")
        if waiting := sorted({each.line for each in written} - {each.line for each in decisions}):
            lines = f"{', '.join(map(str, waiting[:10]))}{', ...' * (len(waiting) > 10)}"
            rows = counted(len(waiting), "row")
            self._reporter.note(f"{self.file.path}: an account is not in the graph so far, in {rows}: {lines}.")

    def decisions(self, written: Sequence[Decision] | None = None) -> list[Decision]:
        """Those whose accounts are in the graph, under their present keys."""
        written = self.file.read() if written is None else written
        keys = current_keys(self._database, (key for each in written for key in each.accounts))
        return [
            each._replace(account=keys[each.account], other=each.other if each.verdict == "actor" else keys[each.other])
            for each in written
            if all(key in keys for key in each.accounts)
        ]

    def current(self, pairs: Sequence[Pair]) -> list[Pair]:
        """Likewise."""
        keys = current_keys(self._database, (key for pair in pairs for key in pair[:2]))
        return [
            Pair(keys[one], keys[other], score, why)
            for one, other, score, why in pairs
            if one in keys and other in keys
        ]

    def assignment(self, decisions: Iterable[Decision], links: Iterable[Pair] = ()) -> Assignment:
        return Assignment(seed_actors(self._database), decisions, links)

    def present(self) -> Assignment:
        return self.assignment(self.decisions(), self.current(self.matchings.matches().links))
