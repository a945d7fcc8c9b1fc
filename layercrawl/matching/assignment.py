"""Who runs which account: first the seeds, then the researcher's decisions, then the matcher's links."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from layercrawl.config.accounts import actor_key
from layercrawl.matching.actors import Links, Partition, Place
from layercrawl.matching.decisions import FILE_NAME, Decision
from layercrawl.matching.profiles import Pair, Settled
from layercrawl.naming import make_key

BY_HAND = 1.0  # the matcher's own scores stay below


class SeedActor(NamedTuple):
    key: str
    name: str
    id: str | None
    accounts: Sequence[str]


class Control(NamedTuple):
    actor: str
    account: str
    source: str
    score: float
    evidence: str


class Assignment:
    def __init__(self, seeded: Sequence[SeedActor], decisions: Iterable[Decision], links: Iterable[Pair] = ()) -> None:
        """Of two decisions that contradict each other, the later holds."""
        self._seeded = {actor.key: actor for actor in seeded}
        self._called = defaultdict[str, set[str]](set)
        for actor in seeded:
            for name in filter(None, (actor.name, actor.id, actor.key.partition(":")[2])):
                self._called[name.casefold()].add(actor.key)
        holders = Counter(account for actor in seeded for account in actor.accounts)
        self.shared = {account for account, count in holders.items() if count > 1}  # a link to one would fit either
        self.names: dict[str, str] = {}  # of the actors that only decisions name
        self._groups, self._apart, self._pairs = Partition[str](), defaultdict[str, set[str]](set), list[Pair]()
        self._named = {account: actor.key for actor in seeded for account in actor.accounts if holders[account] == 1}
        self.seed_accounts = set(holders)
        for account, key in self._named.items():
            self._groups.join(key, account)
        self.overruled = {each: why for each in reversed(list(decisions)) if (why := self._decide(each))}
        for pair in links:
            if not self.has_together(pair.one, pair.other) and not self.objection(pair.one, pair.other):
                self._groups.join(pair.one, pair.other)
                self._pairs.append(pair)

    def has_together(self, one: str, other: str) -> bool:
        return self._groups.has_together(one, other)

    def accounts_with(self, key: str) -> list[str]:
        return sorted(each for each in self._groups.of(key) if not self._is_actor(each))

    def actor_of(self, key: str) -> str | None:
        """The key of its actor, if that has been given a name."""
        return next(filter(self._is_actor, self._groups.of(key)), None)

    def name_of(self, actor: str) -> str:
        return self.names.get(actor) or self._seeded[actor].name

    def objection(self, one: str, other: str) -> str | None:
        if shared := self.shared & {one, other}:
            return f"the seeds give {min(shared)} to several actors"
        if (first := self.actor_of(one)) and (second := self.actor_of(other)):
            return f'that would make one actor of "{self.name_of(first)}" and "{self.name_of(second)}"'
        for each in self._groups.of(one):
            for apart in sorted(self._apart.get(each, ())):
                if self.has_together(apart, other):
                    return f"a later decision keeps {each} apart from {apart}"
        return None

    def settled(self) -> Settled:
        groups = [(self.actor_of(keys[0]), self.accounts_with(keys[0])) for keys in self._groups.sets()]
        return Settled(
            [accounts for actor, accounts in groups if not actor],
            [accounts for actor, accounts in groups if actor],
            [(one, other) for one, others in self._apart.items() for other in others],
        )

    def controls(self) -> Iterator[Control]:
        """All but the seeds' own."""
        links = Links(self._pairs)
        for keys in self._groups.sets():
            accounts, actor = self.accounts_with(keys[0]), self.actor_of(keys[0])
            if actor:
                starts = [each for each in accounts if each in self._named]
                places = {
                    each: Place(BY_HAND, f"named in {FILE_NAME}") for each in starts if each not in self.seed_accounts
                }
            else:
                starts = [next((each for each in accounts if links.best_of(each).score == BY_HAND), accounts[0])]
                places = {starts[0]: links.best_of(starts[0])}
            for account, place in (*places.items(), *links.reached_from(starts)):
                source = "manual" if place.score == BY_HAND else "matched"
                yield Control(actor or make_key("actor", accounts[0]), account, source, *place)

    def _is_actor(self, key: str) -> bool:
        return key in self._seeded or key in self.names

    def _decide(self, decision: Decision) -> str | None:
        """Returns why it cannot hold."""
        account, verdict, other, _ = decision
        if verdict == "apart_from":
            if self.has_together(account, other):
                return "they are one account" if account == other else "the seeds or a later decision join them"
            self._apart[account].add(other)
            self._apart[other].add(account)
            return None
        if verdict == "actor":
            name, keys = other, sorted(self._called.get(other.casefold(), ()))
            if len(keys) > 1:
                return f"the seeds have several such actors. Write {' or '.join(key.partition(':')[2] for key in keys)}"
            other = keys[0] if keys else actor_key(name, None)
            if not keys:
                self.names.setdefault(other, name)
        if not self.has_together(account, other):
            if why := self.objection(account, other):
                return why
            self._groups.join(account, other)
        if verdict == "actor":
            self._named[account] = other
        elif account != other:
            self._pairs.append(Pair(account, other, BY_HAND, f"linked in {FILE_NAME}"))
        return None
