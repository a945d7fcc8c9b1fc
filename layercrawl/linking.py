"""The part of the Python API that links accounts into actors."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from layercrawl.archive.ledger import Ledger
from layercrawl.config.accounts import actor_name
from layercrawl.config.models import Mode
from layercrawl.crawl.deciding import Deciding
from layercrawl.crawl.matching import Matching, MatchReport
from layercrawl.errors import ConfigError, LayercrawlError
from layercrawl.graph.actors import current_keys
from layercrawl.graph.profiles import Profiles
from layercrawl.matching.decisions import Decision, key_in
from layercrawl.matching.profiles import checked_mode
from layercrawl.matching.review import Doubt, read_sheet, write_sheet
from layercrawl.results import File, Results
from layercrawl.workspace import Workspace

Ask = Callable[[Doubt, int], Literal["yes", "no", "skip", "quit"]]  # is also told how many are left


class Linking(Results):
    def match(self, mode: Mode | None = None) -> MatchReport:
        """Link accounts into actors, in this mode or the config's. Seeds' names and your decisions win."""
        with self._to_match() as space:
            Matching(space).match(checked_mode(mode or space.config.match.mode))
            return Matching(space).report()

    def match_link(self, *accounts: str, actor: str | None = None) -> MatchReport:
        """Decide that these accounts are one actor's, or that they are this actor's."""
        with self._deciding() as (space, deciding, reports):
            deciding.link(list(dict.fromkeys(map(space.lookup.account, accounts))), actor_name(actor))
        return reports[0]

    def match_unlink(self, account: str, other: str | None = None) -> MatchReport:
        """Decide that this account is another actor's than `other`, or than all that it is linked with."""
        with self._deciding() as (space, deciding, reports):
            deciding.unlink(space.lookup.account(account), other and space.lookup.account(other))
        return reports[0]

    def match_undo(self, *accounts: str, matches: bool = False, copies: bool = False) -> MatchReport:
        """Take back your decisions on these accounts, all the matcher's links, or all copy edges."""
        if not (accounts or matches or copies):
            raise ConfigError("Say what to undo: your decisions on some accounts, --matches or --copies.")
        with self._deciding() as (space, deciding, reports):
            if accounts:
                deciding.undo(list(map(space.lookup.account, accounts)))
            if copies:
                Matching(space).link_copies(is_undoing=True)
            if matches:
                Matching(space).match(None)
        return reports[0]

    def match_copies(self) -> int:
        """Link near-identical messages, the later to the earlier. Returns how many are copies."""
        with self._to_match() as space:
            return Matching(space).link_copies(is_undoing=False)

    def match_doubts(self, output: File | None = None) -> list[Doubt]:
        """The pairs that were too weak to be linked, the likeliest first. `output` gets them as a sheet to fill in."""
        with self._open() as space:
            space.graph_to_read()
            doubts = _doubts(space)
            if output:
                space.check_output(Path(output).expanduser())
                write_sheet(Path(output).expanduser(), doubts)
            return doubts

    def match_review(self, answers: File | Ask) -> MatchReport:
        """Decide on doubtful pairs: from a sheet that has been filled in, or by a function that is asked about each."""
        with self._deciding() as (space, deciding, reports):
            if callable(answers):
                _ask(space, deciding, answers)
            else:
                deciding.add(decisions := list(_answered(space, Path(answers).expanduser())))
                same = sum(each.verdict == "same_as" for each in decisions)
                self._reporter.note(f"{Path(answers).name}: {same:,} accepted, {len(decisions) - same:,} rejected.")
        return reports[0]

    @contextmanager
    def _to_match(self) -> Iterator[Workspace]:
        with self._open() as space:
            space.take_for_crawling()
            if space.journal.last() is None:
                raise LayercrawlError("Nothing has been crawled, so there are no accounts yet. Run `layercrawl hop`.")
            with space.graph_held_still():
                space.upkeep.bring_up_to_date(to_crawl=True)
                if Ledger(space.journal).open_hop() is None:
                    space.upkeep.record_seeds()
            yield space

    @contextmanager
    def _deciding(self) -> Iterator[tuple[Workspace, Deciding, list[MatchReport]]]:
        """A decision changes what else is likely, so a project that has been matched is matched again."""
        with self._to_match() as space:
            matching, reports, before = Matching(space), list[MatchReport](), space.upkeep.actors.file.read()
            yield space, Deciding(space), reports
            if space.upkeep.actors.file.read() != before:
                matching.match(matching.last_mode)
            reports.append(matching.report())


def _doubts(space: Workspace) -> list[Doubt]:
    matching, naming = Matching(space), space.blueprint.naming
    if matching.last_mode is None:
        raise LayercrawlError("There is nothing to review yet. Run `layercrawl match` first.")
    pairs, present = matching.doubts(), space.upkeep.actors.present()
    sides = {
        each.key: {
            "key": each.key,
            "name": each.name,
            "bio": each.bio,
            "followers": None if each.followers is None else int(each.followers),
            "url": naming.account_url(each.key),
            "links": " | ".join([*each.links, *each.urls]),
            "actor": (actor := present.actor_of(each.key)) and present.name_of(actor),
            "other_accounts": " | ".join(key for key in present.accounts_with(each.key) if key != each.key),
        }
        for each in Profiles(space.database, naming).profiles(sorted({key for pair in pairs for key in pair[:2]}))
    }
    return [Doubt(sides[pair.one], sides[pair.other], pair.score, pair.evidence) for pair in pairs]


def _ask(space: Workspace, deciding: Deciding, ask: Ask) -> None:
    """Each answer is written at once, and may settle later pairs."""
    doubts, present = _doubts(space), space.upkeep.actors.present()
    for at, doubt in enumerate(doubts):
        one, other = doubt.one["key"], doubt.other["key"]
        if present.has_together(one, other) or present.objection(one, other):
            continue
        if (answer := ask(doubt, len(doubts) - at)) == "quit":
            return
        if answer != "skip":
            deciding.add([Decision(one, "same_as" if answer == "yes" else "apart_from", other)])
            present = space.upkeep.actors.present()


def _answered(space: Workspace, path: Path) -> Iterator[Decision]:
    naming = space.blueprint.naming
    rows = [(each, [key_in(cell, naming, f"{path}:{each.line}") for cell in each[1:3]]) for each in read_sheet(path)]
    keys = current_keys(space.database, (key for _, both in rows for key in both))
    for answer, both in rows:
        if unknown := [key for key in both if key not in keys]:
            raise ConfigError(f'{path}:{answer.line}: the graph has no account "{unknown[0]}".')
        yield Decision(keys[both[0]], "same_as" if answer.is_same else "apart_from", keys[both[1]])
