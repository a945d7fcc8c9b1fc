"""Decides whom each layer fetches in the next round."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from layercrawl.archive.journal import Journal, NewTask
from layercrawl.archive.ledger import Ledger
from layercrawl.config.models import Config
from layercrawl.connectors.base import Connector, Task
from layercrawl.crawl.budget import UNLIMITED, Budget
from layercrawl.graph.database import Database
from layercrawl.naming import id_of
from layercrawl.sampling.base import Round, Sampler, Selection
from layercrawl.sampling.samplers import Seeds, SeedsOnly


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
        self, config: Config, connectors: Mapping[str, Connector[Any]], journal: Journal, database: Database
    ) -> None:
        self._config = config
        self._connectors = connectors
        self._journal = journal
        self._ledger = Ledger(journal)
        self._database = database

    def first_round(self, layers: Sequence[str], *, seeds_only: bool = False) -> Plan:
        """For each layer: its deferred accounts, else its unfetched seeds, else its sampler's choice."""
        plan = Plan()
        for layer in layers:
            budget, sampler = Budget(self._config, layer, self._ledger), self._config.layers[layer].sampler
            reached = budget.reached(requests=0, time=0)
            if not reached and self._resume(layer, plan):
                continue
            if reached := reached or budget.reached(hops=0) or self._accounts_spent(budget, plan):
                plan.idle[layer] = reached
            elif self._select(layer, Seeds(type="seeds"), UNLIMITED, budget, plan):
                continue
            elif seeds_only or isinstance(sampler, SeedsOnly):
                plan.idle[layer] = "no seed is left to fetch"
            elif not self._select(layer, sampler, sampler.per_hop or UNLIMITED, budget, plan):
                plan.idle[layer] = "no candidates: no unfetched account is tied to a fetched one"
        return plan

    def further_round(self, hop: int) -> Plan:
        """For the layers that have not reached their `per_hop` yet."""
        plan = Plan()
        for layer, share in self._ledger.shares(hop).items():
            sampler = self._config.layers[layer].sampler if layer in self._connectors else None
            if sampler and sampler.per_hop and share.is_sampling:
                budget = Budget(self._config, layer, self._ledger)
                if not budget.reached(requests=0, time=0):
                    self._select(layer, sampler, sampler.per_hop - share.sampled, budget, plan)
        return plan

    def _room(self, budget: Budget, plan: Plan) -> int:
        # Layers earlier in this round have taken their part of the project's limit, but not of this layer's.
        overall = self._config.stop.accounts
        shared = UNLIMITED if overall is None else overall - self._ledger.used(None).accounts - plan.size()
        return int(min(budget.left("accounts"), shared))

    def _accounts_spent(self, budget: Budget, plan: Plan) -> str | None:
        return (
            (budget.reached(accounts=0) or budget.reached(accounts=plan.size()))
            if self._room(budget, plan) <= 0
            else None
        )

    def _resume(self, layer: str, plan: Plan) -> bool:
        deferred = self._journal.tasks("deferred", layer)
        for stored in deferred:
            if stored.next:
                picks = self._journal.picks(stored.id)
                plan.tasks.append(NewTask(layer, stored.connector, stored.next, picks, resumes=stored.id))
        return bool(deferred)

    def _select(self, layer: str, sampler: Sampler, most: int, budget: Budget, plan: Plan) -> bool:
        room = min(most, self._room(budget, plan))
        number, state = self._ledger.sampler_history(layer, sampler.type)
        round_ = Round(self._database.rows, layer, self._config.random_seed, number, room, state)
        selection = sampler.select(round_) if room > 0 else Selection([])
        picks, connector = selection.picks[:room], self._connectors[layer]
        for start in range(0, len(picks), connector.accounts_per_task):
            some = picks[start : start + connector.accounts_per_task]
            task = Task([id_of(pick.key) for pick in some], connector.first_part)
            plan.tasks.append(NewTask(layer, connector.settings.type, task, some, sampler.type))
        if picks:
            plan.states[layer] = selection.state
        return bool(picks)
