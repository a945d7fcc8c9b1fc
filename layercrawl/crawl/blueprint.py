"""The rules and filters by which the archive becomes the graph."""

import json
from collections import Counter
from functools import cache
from hashlib import sha256
from typing import Any

from layercrawl.archive.journal import Journal
from layercrawl.archive.ledger import Ledger
from layercrawl.config.models import Config, Filter, Layer
from layercrawl.config.source import Source
from layercrawl.naming import Naming
from layercrawl.parsing.language import known_languages
from layercrawl.parsing.parser import Parser
from layercrawl.parsing.rules import Rules
from layercrawl.plugins import plugin


@cache
def built_in_rules(connector: str) -> Rules:
    return Rules.model_validate(Source(plugin("connectors", connector).rules).data)


def _fingerprint(value: Any) -> str:
    return sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


class Blueprint:
    """The config's layers, and those that were crawled and since taken out of it, as they last were."""

    def __init__(self, config: Config, source: Source, journal: Journal) -> None:
        self._source = source
        self.crawled = Ledger(journal).crawled_layers()
        self.layers = dict(config.layers)
        for name in self.crawled:
            if name not in self.layers:
                recorded = (entry.data["config"]["layers"] for entry in journal.latest("hop"))
                self.layers[name] = Layer.model_validate(next(layers[name] for layers in recorded if name in layers))
        platforms = {name: layer.platform_of(name) for name, layer in self.layers.items()}
        for name in config.layers:
            if former := [old for old in self.layers if old != name and platforms[old] == platforms[name]]:
                text = (
                    f'{platforms[name]} was crawled as the layer "{former[0]}", which its keys carry. Keep that name.'
                )
                raise source.error(("layers", name), text)
        self.naming = Naming(platforms)
        self.filters: dict[str, Filter] = {name: layer.filter for name, layer in self.layers.items()}
        self.unreadable: Counter[str] = Counter()
        self._parsers: dict[tuple[str, str], Parser] = {}

    def check_languages(self) -> None:
        """A code that is never given, such as "ua" for Ukrainian, would silently reject that language."""
        for name, rules in self.filters.items():
            for at, code in enumerate(rules.languages):
                if code not in known_languages():
                    text = f'no text is ever labelled "{code}". The codes are: {" ".join(known_languages())}.'
                    raise self._source.error(("layers", name, "filter", "languages", at), text)

    def rule_sets(self, layer: str, connector: str | None = None) -> list[Rules]:
        return [built_in_rules(connector or self.layers[layer].connector.type), self.layers[layer].parser]

    def parser(self, layer: str, connector: str) -> Parser:
        if (layer, connector) not in self._parsers:
            self._parsers[layer, connector] = Parser(
                layer, self.rule_sets(layer, connector), self.naming, self.unreadable
            )
        return self._parsers[layer, connector]

    def rule_fingerprints(self) -> dict[str, str]:
        return {
            name: _fingerprint(
                [
                    self.naming.platforms[name],
                    *(rules.model_dump(mode="json", exclude_defaults=True) for rules in self.rule_sets(name)),
                ]
            )
            for name in self.layers
        }

    def filter_fingerprints(self) -> dict[str, str]:
        dumps = {name: rules.model_dump(mode="json", exclude_defaults=True) for name, rules in self.filters.items()}
        return {name: _fingerprint(dump) for name, dump in dumps.items() if dump}
