"""Keeps the graph true to the archive and to the config, whatever happened to either since the last command."""

import json
from functools import cached_property, partial

from layercrawl.archive.journal import Journal, end_of
from layercrawl.archive.ledger import Ledger
from layercrawl.config.source import Source
from layercrawl.errors import ConfigError, LayercrawlError
from layercrawl.graph.annotating import absent, accounts_to_annotate, annotate_accounts, annotate_actors
from layercrawl.graph.database import Database, Transaction
from layercrawl.graph.filters import Criteria, examine
from layercrawl.graph.marker import UNFINISHED, Marker
from layercrawl.graph.settling import Touched, settle
from layercrawl.graph.topology import KEYS_PER_STEP, judge_topology, next_keys
from layercrawl.parsing.rows import Label
from layercrawl.replay.actors import Actors
from layercrawl.replay.applying import Replay
from layercrawl.replay.blueprint import WEB, Blueprint
from layercrawl.reporting import Reporter, counted

NAMES_SHOWN = 5


class Upkeep:
    def __init__(
        self,
        journal: Journal,
        blueprint: Blueprint,
        source: Source,
        database: Database,
        marker: Marker,
        reporter: Reporter,
    ) -> None:
        self._journal = journal
        self._blueprint = blueprint
        self._source = source
        self._database = database
        self._marker = marker
        self._reporter = reporter
        self.is_outdated = False
        self.actors = Actors(source.path.parent, blueprint.naming, journal, database, marker, reporter)

    @cached_property
    def replay(self) -> Replay:
        return Replay(self._journal, self._blueprint, self._marker)

    def bring_up_to_date(self, *, to_crawl: bool) -> None:
        self._marker.load()
        self._marker.renew_if_older()
        if self._marker.applied == UNFINISHED:
            self._marker.erase_graph()
        last = self._journal.last()
        if self._marker.applied > (end_of(last.id) if last else 0):
            raise LayercrawlError(
                "The graph holds more than archive.sqlite does, so the archive is an older copy. "
                "Put the newer one back, or run `layercrawl rebuild` to go on from this one."
            )
        rules = self._blueprint.rule_fingerprints()
        outdated = self._outdated_by(rules)
        self.is_outdated = bool(outdated)
        if outdated and to_crawl:
            raise ConfigError(f"{outdated} Run `layercrawl rebuild` first; it makes no request.")
        if outdated:
            self._reporter.note(f"{outdated} The graph shows the earlier state until you run `layercrawl rebuild`.")
        self._refilter()
        self._reannotate()
        if not outdated and self._recorded("rules") != rules:
            self._marker.set(rules=json.dumps(rules))
        if last and self._marker.applied < end_of(last.id):
            if outdated:  # from here on the graph is of neither set of rules, even if the change is taken back
                self._marker.set(rules=json.dumps(dict.fromkeys(self._blueprint.layers, "mixed")))
            total = Ledger(self._journal).accounts_after(self._marker.applied)
            with self._reporter.progress("Reading the archive into the graph", total) as advance:
                self.replay.catch_up(advance)
            self.report_unreadable()
        self.actors.bring_up_to_date()

    def record_seeds(self) -> None:
        """Between hops only."""
        if self._blueprint.recorded_seeds != self._blueprint.seeds:
            self._journal.add("seeds", Ledger(self._journal).last_hop(), self._blueprint.seeds)
            self.replay.catch_up()
            self.actors.bring_up_to_date()

    def examine_filters(self, *, warn: bool) -> None:
        for layer, rules in self._blueprint.filters.items():
            for subject, at, complaint, is_fatal in examine(self._database, rules):
                place = ("layers", layer, "filter", subject, at)
                if is_fatal:
                    raise self._source.error(place, complaint)
                if warn:
                    self._reporter.note(self._source.describe(place, complaint))

    def report_unreadable(self) -> None:
        for what, times in sorted(self._blueprint.unreadable.items()):
            self._reporter.note(f"Parser rules could not read {what}: {counted(times, 'value')} left out.")
        self._blueprint.unreadable.clear()

    def _recorded(self, name: str) -> dict[str, str]:
        recorded: dict[str, str] = json.loads(self._marker.values.get(name) or "{}")
        return recorded

    def _outdated_by(self, current: dict[str, str]) -> str | None:
        recorded = self._recorded("rules")
        for layer in self._blueprint.crawled:
            if recorded.get(layer, current[layer]) != current[layer]:
                return f'The parser rules of "{layer}" have changed since its pages were read.'
        if self._blueprint.crawled and recorded.get(WEB, current[WEB]) != current[WEB]:
            return "A web layer has come or gone since the links to websites were stored."
        for layer, platform in self._blueprint.naming.platforms.items():
            displaced = platform not in self._blueprint.layers
            if displaced and (self._keys("Account", platform, None) or self._keys("Message", platform, None)):
                return f'Links to {platform} were stored before it had the layer "{layer}".'
        return None

    def _keys(self, label: Label, layer: str, after: str | None) -> list[str]:
        return self._database.read(partial(next_keys, label=label, layer=layer, after=after))

    def _reannotate(self) -> None:
        annotations, current = self._blueprint.annotations, self._blueprint.annotation_fingerprint()
        if self._marker.values.get("annotations") == current:
            return
        if self._marker.applied:
            self._marker.set(annotations="half applied")
            keys = self._database.read(partial(accounts_to_annotate, annotations=annotations))
            for start in range(0, len(keys), KEYS_PER_STEP):
                self._database.write(partial(self._annotate, keys=keys[start : start + KEYS_PER_STEP]))
            self._database.write(partial(annotate_actors, annotations=annotations))
            self._database.write(partial(judge_topology, filters=self._blueprint.criteria))
            if unknown := self._database.read(partial(absent, keys=annotations.by_hand)):
                names = f"{', '.join(unknown[:NAMES_SHOWN])}{', ...' * (len(unknown) > NAMES_SHOWN)}"
                self._reporter.note(
                    f"Annotated, but not in the graph so far: {counted(len(unknown), 'account')} ({names})."
                )
        self._marker.set(annotations=current)

    def _annotate(self, tx: Transaction, keys: list[str]) -> None:
        touched = Touched(annotated=annotate_accounts(tx, self._blueprint.annotations, keys))
        settle(tx, touched, self._blueprint.criteria)

    def _refilter(self) -> None:
        recorded, current = self._recorded("filters"), self._blueprint.filter_fingerprints()
        changed = sorted(layer for layer in recorded | current if recorded.get(layer) != current.get(layer))
        if not changed:
            return
        self._blueprint.check_languages()
        self.examine_filters(warn=False)
        if self._marker.applied:
            self._marker.set(filters=json.dumps(recorded | dict.fromkeys(changed, "half applied")))
            for layer in changed:
                with self._reporter.progress(f"Applying the changed filter of {layer}"):
                    self._judge_all("Message", layer)
                    self._judge_all("Account", layer)
            criteria = dict.fromkeys(changed, Criteria()) | self._blueprint.criteria
            self._database.write(partial(judge_topology, filters=criteria, also=changed))
        self._marker.set(filters=json.dumps(current))

    def _judge_all(self, label: Label, layer: str) -> None:
        after = None
        while keys := self._keys(label, layer, after):
            chosen, after = set(keys), keys[-1]
            touched = Touched(messages=chosen) if label == "Message" else Touched(chosen, set(), chosen, chosen)
            self._database.write(partial(settle, touched=touched, filters=self._blueprint.criteria, afresh=True))
