"""Finds in the graph what a researcher names on the command line, or says why it is not there."""

from contextlib import suppress

from layercrawl.config.accounts import actor_name, read_account
from layercrawl.config.models import Config
from layercrawl.errors import ConfigError, closest, suggestion, unknown_layer
from layercrawl.graph.aliases import resolve
from layercrawl.graph.database import Database
from layercrawl.naming import MessageName, Naming
from layercrawl.parsing.rows import Label
from layercrawl.statements import statement


class Lookup:
    def __init__(self, database: Database, config: Config, naming: Naming) -> None:
        self._database, self._config, self._naming = database, config, naming

    def layers(self) -> list[str]:
        """Those that have accounts."""
        return sorted(row["layer"] for row in self._database.rows("read/layers"))

    def layer(self, name: str) -> str:
        if name not in self._config.layers and name not in (stored := self.layers()):
            raise unknown_layer(name, [*self._config.layers, *stored])
        return name

    def kind(self, name: str) -> str:
        if not self._database.rows("read/has_kind", kind=name)[0]["is_known"]:
            kinds = self._database.rows("read/kinds")[0]["kinds"]
            raise ConfigError(f'No edge is of the kind "{name}". {suggestion(name, kinds)}')
        return name

    def actor(self, written: str) -> str:
        name, names = (actor_name(written) or "").lower(), self._database.rows("read/actor_names")[0]["names"]
        if name not in names:
            close = closest(name, names)
            raise ConfigError(f'There is no actor "{written}".' + (f' Did you mean "{close}"?' if close else ""))
        return name

    def account(self, written: str) -> str:
        """By its key, its URL, or a name that only one layer has."""
        layer, _, rest = written.partition(":")
        layers = list(dict.fromkeys([*self._config.layers, *self.layers()]))
        spellings = []
        for text, on in [(rest, layer)] if layer in layers else [(written, each) for each in layers]:
            with suppress(ValueError):
                spellings.append(read_account(text, on, self._config, self._naming).key)
        return self._one("Account", written, spellings)

    def message(self, written: str) -> str:
        """By its key or its URL."""
        linked = self._naming.linked(self._naming.link(written))
        if not isinstance(linked, MessageName):
            return self._one("Message", written, [])
        author = linked.author or ""
        renamed = self._database.read(lambda tx: resolve(tx, "Account", [author])) if linked.scoped else {}
        key = renamed[author] + linked.key.removeprefix(author) if renamed else linked.key
        return self._one("Message", written, [key])

    def _one(self, label: Label, written: str, spellings: list[str]) -> str:
        aliases = self._database.read(lambda tx: resolve(tx, label, [written, *spellings]))
        keys = sorted({aliases.get(key, key) for key in (written, *spellings)})
        ids = self._database.record(statement("write/find", Label=label), keys=keys)["ids"]
        found = [key for key, node in zip(keys, ids, strict=True) if node >= 0]
        if not found:
            raise ConfigError(f'The graph has no {label.lower()} "{written}". Give its key or its URL.')
        if len(found) > 1 and written not in found:
            raise ConfigError(f'"{written}" could be {" or ".join(found)}. Give one of these keys.')
        return written if written in found else found[0]
