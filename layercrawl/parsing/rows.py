"""What parsing takes, and what it makes for the writer: many pages' nodes and edges, each of them once."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from layercrawl.naming import MessageName

Label = Literal["Account", "Message"]
Props = dict[str, Any]
EdgeKey = tuple[str, str, str]  # source, target, kind
EdgeValue = tuple[int | float, int, Props | None]  # weight, page, further properties


@dataclass(frozen=True)
class Record:
    """What a page says about one account, for the parser rules. Repeated edges within one record add up."""

    account: str
    data: Any


class Shape(NamedTuple):
    """Labels and types cannot be parameters, so each shape of edge has a statement of its own."""

    source: Label
    role: Literal["PRODUCTION", "RECEPTION", "CURATION"]
    target: Label

    @property
    def adds_up(self) -> bool:
        """An account may do a thing many times. A message links a thing or it does not."""
        return self.source == "Account" and self.role != "PRODUCTION"


AUTHORSHIP = Shape("Account", "PRODUCTION", "Message")
FOLLOWING = Shape("Account", "RECEPTION", "Account")


@dataclass(slots=True)
class MessageRow:
    scope: str | None  # the account whose key this message's starts with
    facts: Props = field(default_factory=dict)
    hearsay: Props = field(default_factory=dict)


class Claim(NamedTuple):
    """What a page says of an account's identity. Merges wait for the end of the round."""

    stable_id: str | None
    id_key: str | None  # the key that stands for the stable id
    main: str | None
    aliases: list[str]


@dataclass
class Batch:
    """Adding pages to one batch gives the same graph as writing them one by one."""

    hop: int
    position: int = 0  # of the last page in it
    size: int = 0
    accounts: dict[str, Props] = field(default_factory=dict)  # those with something to set; edges name the rest
    hearsay: dict[str, Props] = field(default_factory=dict)  # about accounts
    imported: dict[str, Props] = field(default_factory=dict)  # their outcome, unless they have one
    refreshing: dict[str, int] = field(default_factory=dict)  # accounts that are read again, and from which page
    refreshed: dict[str, Props] = field(default_factory=dict)  # and how that has ended
    messages: dict[str, MessageRow] = field(default_factory=dict)
    edges: defaultdict[Shape, dict[EdgeKey, EdgeValue]] = field(default_factory=lambda: defaultdict(dict))
    claims: dict[str, Claim] = field(default_factory=dict)

    @property
    def has_claims(self) -> bool:
        return bool(self.claims) or any("members" in row.facts for row in self.messages.values())

    def message(self, name: MessageName, page: int) -> MessageRow:
        if name.author:
            self.edges[AUTHORSHIP][name.author, name.key, "post"] = (1, page, None)
        if name.key not in self.messages:
            self.messages[name.key] = MessageRow(name.author if name.scoped else None)
        return self.messages[name.key]

    def claim(self, key: str, claim: Claim) -> None:
        earlier = self.claims[key].aliases if key in self.claims else []
        self.claims[key] = claim._replace(aliases=sorted({*earlier, *claim.aliases}))

    def renamed(self, accounts: Mapping[str, str], messages: Mapping[str, str]) -> "Batch":
        """The same rows, with aliases replaced by the keys that they stand for."""
        result = Batch(self.hop, self.position, self.size)
        for key, claim in self.claims.items():
            result.claim(accounts.get(key, key), claim)
        for key, props in self.hearsay.items():
            result.hearsay[accounts.get(key, key)] = props | result.hearsay.get(accounts.get(key, key), {})
        result.refreshing = {accounts.get(key, key): page for key, page in reversed(self.refreshing.items())}
        result.refreshed = {accounts.get(key, key): props for key, props in self.refreshed.items()}
        for key, props in self.imported.items():
            result.imported.setdefault(accounts.get(key, key), props)
        for key, props in self.accounts.items():
            result.accounts.setdefault(accounts.get(key, key), {}).update(props)
        for key, row in self.messages.items():
            joined = result.messages.setdefault(
                messages.get(key, key), MessageRow(row.scope and accounts.get(row.scope, row.scope))
            )
            joined.facts |= row.facts
            joined.hearsay = row.hearsay | joined.hearsay
        names = {"Account": accounts, "Message": messages}
        for shape, edges in self.edges.items():
            sources, targets, joined_edges = names[shape.source], names[shape.target], result.edges[shape]
            for (source, target, kind), value in edges.items():
                edge = (sources.get(source, source), targets.get(target, target), kind)
                other = joined_edges.get(edge)
                if other and other[1] == value[1] and shape.adds_up:
                    joined_edges[edge] = (other[0] + value[0], *value[1:])
                elif other is None or other[1] <= value[1]:
                    joined_edges[edge] = value
        return result
