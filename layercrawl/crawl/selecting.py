"""Decides what each layer fetches in the next round."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, replace

from layercrawl.archive.journal import REFRESH, NewTask
from layercrawl.archive.ledger import Ledger
from layercrawl.connectors.base import SEARCH, Task
from layercrawl.crawl.budget import Budget
from layercrawl.crawl.sampling import Plan, Sampling
from layercrawl.crawl.sources import Sources
from layercrawl.naming import id_of
from layercrawl.sampling.base import UNLIMITED
from layercrawl.sampling.scanning import ActorsAccounts, HandPicked, Seeds
from layercrawl.sampling.slots import Slot, slots_of
from layercrawl.workspace import Workspace


@dataclass(frozen=True)
class Scope:
    """What a hop was asked to do. It is journalled, so that an interrupted hop goes on as it began."""

    layers: Sequence[str]
    unsampled: Sequence[str] = ()  # these fetch only what the researcher has named
    leaders: Sequence[str] = ()  # if any, the others sample only beside one of these

    def without(self, layers: Container[str]) -> "Scope":
        return replace(self, layers=[layer for layer in self.layers if layer not in layers])


class Selector:
    def __init__(self, space: Workspace, sources: Mapping[str, Sources], *, has_picks: bool) -> None:
        self._named = [Seeds(type="seeds"), *([HandPicked(type="manual")] if has_picks else [])]
        self._config, self._journal, self._database = space.config, space.journal, space.database
        self.sources = sources
        self._slots = slots_of(space.config)
        self._sampling = Sampling(space, sources)
        self._ledger = Ledger(space.journal)
        self._searched = set[tuple[str, str]]()

    def next_round(self, scope: Scope, hop: int | None, *, only_traces: bool = False) -> Plan:
        """Of this hop, or of a new one. Searching and tracing linked messages come first, since they find accounts."""
        paused = self._ledger.paused_in(hop) if hop else set()
        scope = scope.without(paused | (set(scope.layers) - self.sources.keys()))
        if (plan := self._traces(scope.layers)).tasks or only_traces:
            return plan
        if hop and any(share.sampled for share in self._ledger.shares(hop).values()):
            return self._further_round(hop, scope)
        return self.first_round(scope)

    def first_round(self, scope: Scope) -> Plan:
        plan = self._first_round(scope.layers, scope.unsampled)
        if plan.tasks and scope.leaders and not set(scope.leaders) & set(plan.layers):
            alone = dict.fromkeys(plan.layers, "it has no stop of its own, and the layers that have one are done")
            idle, plan = plan.idle | alone, self._first_round(plan.layers, plan.layers)
            plan.idle = {layer: why for layer, why in idle.items() if layer not in plan.layers}
        return plan

    def untraced(self, layer: str) -> list[str]:
        """The layer's messages that count for the network and whose author is unknown, if it can find out."""
        return self._database.rows("read/untraced", layer=layer)[0]["keys"] if self.sources[layer].tracer else []

    def searches(self, layer: str) -> list[Task]:
        """Each query is searched once. One that was cut off goes on where it stopped."""
        queries = [
            query for query in self.sources[layer].connector.context.queries if (layer, query) not in self._searched
        ]
        earlier = self._ledger.searches(layer) if queries else {}
        self._searched.update((layer, query) for query, task in earlier.items() if task is None)
        return [task for query in queries if (task := earlier.get(query, Task([query], SEARCH)))]

    def _traces(self, layers: Sequence[str]) -> Plan:
        plan = Plan()
        for layer in layers:
            sources = self.sources[layer]
            tasks = [*self.searches(layer), *sources.traces([id_of(key) for key in self.untraced(layer)])]
            if tasks and not Budget(self._config, layer, self._ledger).reached(requests=0, time=0):
                plan.tasks += [NewTask(layer, sources.connector.settings.type, task, []) for task in tasks]
        return plan

    def _first_round(self, layers: Sequence[str], unsampled: Sequence[str]) -> Plan:
        """For each layer: its deferred accounts, else its seeds and hand-picked accounts, else its sampler's choice."""
        plan, open_ = Plan(), dict[str, Budget]()
        self._sampling.start_hop()
        for layer in layers:
            if not self.sources[layer].connector.has_source:
                plan.idle[layer] = "it has no `connector`, so it holds only what is imported"
                continue
            budget = Budget(self._config, layer, self._ledger)
            reached = budget.reached(requests=0, time=0)
            if not reached and self._resume(layer, plan):
                continue
            if reached := reached or budget.reached(hops=0) or budget.out_of_accounts(plan.size(layer), plan.size()):
                plan.idle[layer] = reached
                continue
            for named in self._named:
                self._sampling.add(
                    Slot(f"{layer}/{named.rule}", layer, named, [layer]), {layer: budget}, UNLIMITED, plan
                )
            if not plan.size(layer):
                plan.idle[layer] = "no seed or hand-picked account is left to fetch"
                open_ |= {} if layer in unsampled else {layer: budget}
        busy, reasons = set(plan.layers), dict[str, list[str]]()
        for slot in self._slots:
            if budgets := {layer: open_[layer] for layer in slot.layers if layer in open_}:
                if busy.intersection(slot.layers):
                    why = "the sampler waits for the seeds or pending accounts of its other layers"
                else:
                    why = self._sampling.add(slot, budgets, slot.sampler.per_hop or UNLIMITED, plan)
                for layer, budget in budgets.items():
                    reasons.setdefault(layer, []).append(budget.out_of_accounts(plan.size(layer), plan.size()) or why)
        for layer, budget in open_.items() if self._config.match.follow_actors else ():
            slot = Slot(f"{layer}/actors", layer, ActorsAccounts(type="actors"), [layer])
            self._sampling.add(slot, {layer: budget}, UNLIMITED, plan)
        plan.idle |= {layer: "; ".join(dict.fromkeys(whys)) for layer, whys in reasons.items()}
        plan.idle = {layer: why for layer, why in plan.idle.items() if layer not in plan.layers}
        return plan

    def _further_round(self, hop: int, scope: Scope) -> Plan:
        """For the samplers that have not reached their `per_hop` yet."""
        plan, shares = Plan(), self._ledger.shares(hop)

        def may_go_on(layer: str, budget: Budget) -> bool:
            if layer in shares and shares[layer].sampled:
                return shares[layer].is_sampling and not budget.reached(requests=0, time=0)
            return layer not in scope.unsampled and not budget.reached(hops=0, requests=0, time=0)

        for slot in self._slots:
            if slot.sampler.per_hop and (so_far := self._ledger.selected_by(slot.name, hop)):
                budgets = {
                    name: Budget(self._config, name, self._ledger) for name in slot.layers if name in scope.layers
                }
                open_ = {layer: budget for layer, budget in budgets.items() if may_go_on(layer, budget)}
                self._sampling.add(slot, open_, slot.sampler.per_hop - so_far, plan)
        return plan

    def _resume(self, layer: str, plan: Plan) -> bool:
        deferred = self._journal.tasks("deferred", layer)
        for stored in deferred:
            if stored.next:
                picks = self._journal.picks(stored.id)
                sampler = REFRESH if stored.is_refresh else None
                plan.tasks.append(NewTask(layer, stored.connector, stored.next, picks, sampler, stored.id))
        return bool(deferred)
