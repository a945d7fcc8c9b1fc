"""The rules and filters by which the archive becomes the graph."""

import json
from collections import Counter
from collections.abc import Callable
from datetime import UTC, datetime
from functools import cache, cached_property
from hashlib import sha256
from typing import Any

from layercrawl.archive.journal import Journal
from layercrawl.archive.ledger import Ledger
from layercrawl.config.annotations import Annotations, gather
from layercrawl.config.columns import INCLUDE
from layercrawl.config.models import Config, Filter, Layer
from layercrawl.config.seeds import AccountLists, Seed, read_seeds
from layercrawl.config.source import Source
from layercrawl.errors import ConfigError
from layercrawl.graph.filters import Criteria
from layercrawl.naming import Naming
from layercrawl.parsing.fields import ALSO_FILLS
from layercrawl.parsing.language import known_languages
from layercrawl.parsing.parser import Parser
from layercrawl.parsing.rows import Batch, Record
from layercrawl.parsing.rules import KEPT_BY_LAYERCRAWL, Rules
from layercrawl.plugins import plugin
from layercrawl.replay.forgotten import Forgotten

WEB = "*web"  # among the fingerprints, the web's layer, since that makes nodes of every layer's links
_ANY_TIME = datetime.fromtimestamp(0, UTC)


@cache
def built_in_rules(connector: str) -> Rules:
    file = plugin("connectors", connector).rules
    return Rules.model_validate(Source(file).data) if file else Rules()


def fingerprint(value: Any) -> str:
    return sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


class Blueprint:
    """The config's layers, and those that were crawled and since taken out of it, as they last were."""

    def __init__(self, config: Config, source: Source, journal: Journal, warn: Callable[[str], None]) -> None:
        self._config, self._source, self._journal, self._warn = config, source, journal, warn
        self.crawled = Ledger(journal).crawled_layers()
        self.layers = dict(config.layers)
        for name in self.crawled:
            if name not in self.layers:
                recorded = (entry.data["config"]["layers"] for entry in journal.latest("hop"))
                self.layers[name] = Layer.from_the_record(next(layers[name] for layers in recorded if name in layers))
        platforms = {name: layer.platform_of(name) for name, layer in self.layers.items()}
        for name in config.layers:
            if former := [old for old in self.layers if old != name and platforms[old] == platforms[name]]:
                text = (
                    f'{platforms[name]} was crawled as the layer "{former[0]}", which its keys carry. Keep that name.'
                )
                raise source.error(("layers", name), text)
        self.naming = Naming(platforms)
        self.filters: dict[str, Filter] = {name: _with_window(config, layer) for name, layer in self.layers.items()}
        self.forgotten = Forgotten(journal.store)
        self.unreadable: Counter[str] = Counter()
        self._parsers: dict[tuple[str, str, bool], Parser] = {}

    @cached_property
    def seeds(self) -> list[Seed]:
        seeds = read_seeds(self._config, self._source, self.naming, self._warn)
        return [seed for seed in seeds if seed.key not in self.forgotten]

    @property
    def recorded_seeds(self) -> list[Seed]:
        recorded = self._journal.last("seeds")
        return [Seed(*seed) for seed in recorded.data] if recorded else []

    @cached_property
    def criteria(self) -> dict[str, Criteria]:
        criteria = {}
        for name, rules in self.filters.items():
            rule_sets = self.all_rule_sets(name)
            fetched = {prop for each in rule_sets for prop in each.node}
            fetched |= {prop for each in rule_sets for rule in each.accounts for prop in rule.properties}
            fetched |= {ALSO_FILLS[prop] for prop in fetched & ALSO_FILLS.keys()}
            platform, own = self.naming.platform(name), self.layers[name].parser.identity
            has_aliases = any(each.identity and each.identity.aliases for each in rule_sets)
            has_name_spaces = bool(own and own.aliases) or bool(has_aliases and platform and platform.has_ids)
            criteria[name] = Criteria(rules, fetched, has_name_spaces)
        return criteria

    @cached_property
    def annotations(self) -> Annotations:
        try:
            seeds = vars(self).get("seeds") or read_seeds(self._config, self._source, self.naming, lambda _: None)
        except ConfigError as error:  # only crawling needs the seed files
            self._warn(f"{error}\nThe seeds are taken as the last hop recorded them.")
            seeds = self.recorded_seeds
        taken = {*KEPT_BY_LAYERCRAWL, "actor", "bio", "followers", "id", "label", "name", "url"} - {INCLUDE}
        taken = taken.union(*(criteria.fetched_properties for criteria in self.criteria.values()))
        lists = AccountLists(self._config, self._source, self.naming, self._warn)
        return gather(lists, seeds, self._journal.codings(), self.filters, taken)

    @property
    def edge_filtered(self) -> list[str]:
        """The only layers on which an edge can be rejected."""
        return [name for name, rules in self.filters.items() if rules.edges]

    def check_languages(self) -> None:
        """A code that is never given, such as "ua" for Ukrainian, would silently reject that language."""
        for name, rules in self.filters.items():
            for setting in ("languages", "account_languages"):
                for at, code in enumerate(getattr(rules, setting)):
                    if code not in known_languages():
                        text = f'no text is ever labelled "{code}". The codes are: {" ".join(known_languages())}.'
                        raise self._source.error(("layers", name, "filter", setting, at), text)

    def rule_sets(self, layer: str, connector: str) -> list[Rules]:
        return [built_in_rules(connector), self.layers[layer].parser]

    def all_rule_sets(self, layer: str) -> list[Rules]:
        return [*(built_in_rules(each.type) for each in self.layers[layer].sources.values()), self.layers[layer].parser]

    def parser(self, layer: str, connector: str, *, is_trial: bool = False) -> Parser:
        """What a trial cannot read is not counted."""
        if (key := (layer, connector, is_trial)) not in self._parsers:
            unreadable = Counter[str]() if is_trial else self.unreadable
            self._parsers[key] = Parser(layer, self.rule_sets(layer, connector), self.naming, unreadable)
        return self._parsers[key]

    def tried(self, layer: str, connector: str, record: Record) -> Batch | None:
        """The rows that a record would give. None if a rule fails on it, which replaying it will report."""
        try:
            self.parser(layer, connector, is_trial=True).parse(record, 0, _ANY_TIME, batch := Batch(0))
        except ConfigError:
            return None
        return batch

    def rule_fingerprints(self) -> dict[str, str]:
        """A fallback's rules are no part of it: adding one changes nothing that has been read."""
        return {
            name: fingerprint([self.naming.platforms[name], *map(_stated, self.rule_sets(name, layer.connector.type))])
            for name, layer in self.layers.items()
        } | {WEB: self.naming.web or ""}

    def filter_fingerprints(self) -> dict[str, str]:
        return {name: fingerprint(stated) for name, rules in self.filters.items() if (stated := _stated(rules))}

    def annotation_fingerprint(self) -> str | None:
        said = [self.annotations.tiers, self.annotations.actors]
        return fingerprint(said) if any(said) else None


def _with_window(config: Config, layer: Layer) -> Filter:
    """Tables cannot page by date, so there the window is applied as a filter."""
    if not any(plugin("connectors", each.type).joins_pages for each in layer.sources.values()):
        return layer.filter
    windows = (layer.filter, config.window_of(layer))
    since = max(filter(None, (each.since for each in windows)), default=None)
    until = min(filter(None, (each.until for each in windows)), default=None)
    return layer.filter.model_copy(update={"since": since, "until": until})


def _stated(settings: Rules | Filter) -> dict[str, Any]:
    return settings.model_dump(mode="json", exclude_defaults=True)
