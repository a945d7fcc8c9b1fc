"""Decides what each layer fetches in the next round."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from layercrawl.archive.journal import Journal, NewTask
from layercrawl.archive.ledger import Ledger
from layercrawl.config.models import Config
from layercrawl.crawl.budget import UNLIMITED, Budget
from layercrawl.crawl.sources import Sources
from layercrawl.graph.database import Database
from layercrawl.naming import id_of
from layercrawl.sampling.base import Round, Sampler, Selection
from layercrawl.sampling.samplers import HandPicked, Seeds, SeedsOnly


@dataclass(frozen=True)
class Scope:
    """What a hop was asked to do. It is journalled, so that an interrupted hop goes on as it began."""

    layers: Sequence[str]
    unsampled: Sequence[str] = ()  # these fetch only what the researcher has named
    leaders: Sequence[str] = ()  # if any, the others sample only beside one of these

    def without(self, layers: Container[str]) -> "Scope":
        return replace(self, layers=[layer for layer in self.layers if layer not in layers])


@dataclass
class Plan:
    tasks: list[NewTask] = field(default_factory=list)
    states: dict[str, Any] = field(default_factory=dict)
    idle: dict[str, str] = field(default_factory=dict)  # the layers that fetch nobody, and why

    def size(self, layer: str | None = None) -> int:
        return sum(len(task.picks) for task in self.tasks if task.sampler and layer in (None, task.layer))

    @property
    def layers(self) -> list[str]:
        return list(dict.fromkeys(task.layer for task in self.tasks))


class Selector:
    def __init__(
        self, config: Config, sources: Mapping[str, Sources], journal: Journal, database: Database, *, has_picks: bool
    ) -> None:
        self._named = [Seeds(type="seeds"), *([HandPicked(type="manual")] if has_picks else [])]
        self._config = config
        self.sources = sources
        self._journal = journal
        self._ledger = Ledger(journal)
        self._database = database

    def next_round(self, scope: Scope, hop: int | None) -> Plan:
        """Of this hop, or of a new one. Linked messages are traced first, since their authors are candidates."""
        paused = self._ledger.paused_in(hop) if hop else set()
        scope = scope.without(paused | (set(scope.layers) - self.sources.keys()))
        if (plan := self._traces(scope.layers)).tasks:
            return plan
        if hop and any(share.sampled for share in self._ledger.shares(hop).values()):
            return self._further_round(hop, scope.layers)
        return self.first_round(scope)

    def first_round(self, scope: Scope) -> Plan:
        plan = self._first_round(scope.layers, scope.unsampled)
        if scope.leaders and not set(scope.leaders) & set(plan.layers):
            alone = dict.fromkeys(plan.layers, "it has no stop of its own, and the layers that have one are done")
            idle, plan = plan.idle | alone, self._first_round(plan.layers, plan.layers)
            plan.idle = {layer: why for layer, why in idle.items() if layer not in plan.layers}
        return plan

    def untraced(self, layer: str) -> list[str]:
        """The layer's messages that count for the network and whose author is unknown, if it can find out."""
        return self._database.rows("read/untraced", layer=layer)[0]["keys"] if self.sources[layer].tracer else []

    def _traces(self, layers: Sequence[str]) -> Plan:
        plan = Plan()
        for layer in layers:
            sources = self.sources[layer]
            if sources.tracer and not Budget(self._config, layer, self._ledger).reached(requests=0, time=0):
                tasks = sources.traces([id_of(key) for key in self.untraced(layer)])
                plan.tasks += [NewTask(layer, sources.connector.settings.type, task, []) for task in tasks]
        return plan

    def _first_round(self, layers: Sequence[str], unsampled: Sequence[str]) -> Plan:
        """For each layer: its deferred accounts, else its seeds and hand-picked accounts, else its sampler's choice."""
        plan = Plan()
        for layer in layers:
            budget, sampler = Budget(self._config, layer, self._ledger), self._config.layers[layer].sampler
            reached = budget.reached(requests=0, time=0)
            if not reached and self._resume(layer, plan):
                continue
            if reached := reached or budget.reached(hops=0) or budget.out_of_accounts(plan.size(layer), plan.size()):
                plan.idle[layer] = reached
                continue
            for named in self._named:
                self._select(layer, named, UNLIMITED, budget, plan)
            if plan.size(layer):
                continue
            if layer in unsampled or isinstance(sampler, SeedsOnly):
                plan.idle[layer] = "no seed or hand-picked account is left to fetch"
            elif not self._select(layer, sampler, sampler.per_hop or UNLIMITED, budget, plan):
                plan.idle[layer] = "no candidates: no unfetched account is tied to a fetched one"
        return plan

    def _further_round(self, hop: int, layers: Sequence[str]) -> Plan:
        """For the layers that have not reached their `per_hop` yet."""
        plan = Plan()
        for layer, share in self._ledger.shares(hop).items():
            sampler = self._config.layers[layer].sampler if layer in layers else None
            if sampler and sampler.per_hop and share.is_sampling:
                budget = Budget(self._config, layer, self._ledger)
                if not budget.reached(requests=0, time=0):
                    self._select(layer, sampler, sampler.per_hop - share.sampled, budget, plan)
        return plan

    def _resume(self, layer: str, plan: Plan) -> bool:
        deferred = self._journal.tasks("deferred", layer)
        for stored in deferred:
            if stored.next:
                picks = self._journal.picks(stored.id)
                plan.tasks.append(NewTask(layer, stored.connector, stored.next, picks, resumes=stored.id))
        return bool(deferred)

    def _select(self, layer: str, sampler: Sampler, most: int, budget: Budget, plan: Plan) -> bool:
        room = min(most, budget.room(plan.size(layer), plan.size()))
        number, state = self._ledger.sampler_history(layer, sampler.type)
        round_ = Round(self._database.rows, layer, self._config.random_seed, number, room, state)
        selection = sampler.select(round_) if room > 0 else Selection([])
        picks, sources = {id_of(pick.key): pick for pick in selection.picks[:room]}, self.sources[layer]
        for task in sources.tasks(list(picks)):
            some = [picks[account] for account in task.accounts]
            plan.tasks.append(NewTask(layer, sources.connector.settings.type, task, some, sampler.type))
        if picks:
            plan.states[layer] = selection.state
        return bool(picks)
