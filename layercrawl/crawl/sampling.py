"""Runs one sampler for one round, within the budgets, and turns its picks into tasks."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from layercrawl.archive.journal import NewTask
from layercrawl.archive.samples import Memory, Samples
from layercrawl.crawl.budget import Budget
from layercrawl.crawl.sources import Sources
from layercrawl.errors import QueryError
from layercrawl.graph.database import DIALECT
from layercrawl.naming import id_of, layer_of
from layercrawl.sampling.base import NO_CANDIDATES, Pick, Round, Selection
from layercrawl.sampling.slots import Slot, slots_of
from layercrawl.workspace import Workspace


@dataclass
class Plan:
    tasks: list[NewTask] = field(default_factory=list)
    memories: list[Memory] = field(default_factory=list)
    idle: dict[str, str] = field(default_factory=dict)  # the layers that fetch nobody, and why

    def size(self, layer: str | None = None) -> int:
        return sum(len(task.picks) for task in self.tasks if task.slot and layer in (None, task.layer))

    @property
    def layers(self) -> list[str]:
        return list(dict.fromkeys(task.layer for task in self.tasks))


def check_samplers(space: Workspace) -> None:
    for slot in slots_of(space.config):
        try:
            text = slot.sampler.check(space.folder)
            if text and space.database.explain(DIALECT + text, {}).query_type != "r":
                raise ValueError("a sampler's query cannot write.")
        except (ValueError, QueryError) as error:
            raise space.source.error((*slot.place, "query"), str(error).partition("\n")[0]) from None


class Sampling:
    def __init__(self, space: Workspace, sources: Mapping[str, Sources]) -> None:
        self._space, self._sources, self._samples = space, sources, Samples(space.journal.store)
        self._kept: dict[str, dict[str, Any]] = {}

    def start_hop(self) -> None:
        self._kept = {}

    def add(self, slot: Slot, budgets: Mapping[str, Budget], most: int, plan: Plan) -> str:
        """Add the sampler's picks on the layers of these budgets to the plan. Returns why a layer may have none."""
        sampler, by_all = slot.sampler, plan.size()
        rooms = {
            layer: room for layer, budget in budgets.items() if (room := budget.room(plan.size(layer), by_all)) > 0
        }
        room = max(0, min(most, sum(rooms.values())))
        # A walker takes its free steps even so, or the account that it fetched last would not count as visited.
        if not room and not sampler.goes_in_steps:
            return NO_CANDIDATES
        definition = slot.definition
        memory = next(iter(self._samples.memories(slot.name)), Memory(slot.name, definition))
        layers = slot.layers if sampler.goes_in_steps or sampler.queues else list(rooms)
        space, kept = self._space, self._kept.setdefault(slot.name, {})
        seed, number = space.config.random_seed, memory.rounds
        round_ = Round(
            space.database,
            self._samples,
            sampler,
            slot.name,
            layers,
            seed,
            number,
            room,
            memory.state,
            space.folder,
            kept,
        )
        queue = round_.picks("eligible", picks=memory.queue, in_order=True) if memory.queue else []
        is_queued = any(layer_of(pick.key) in rooms for pick in queue)
        selection = Selection([], memory.state) if is_queued else sampler.select(round_)
        left = self._issue(slot, [*queue, *selection.picks], budgets, room, plan)
        has_picked = plan.size() > by_all
        if has_picked or selection.steps or selection.state != memory.state:
            has_changed = memory.definition != definition
            plan.memories.append(
                Memory(
                    slot.name,
                    definition,
                    memory.is_mixed or has_changed,
                    number + (has_picked and not is_queued),
                    selection.state,
                    left if sampler.queues else [],
                    selection.steps,
                )
            )
        if has_picked:
            return "the sampler picked accounts on other layers"
        if left:
            return f"the sampler waits for {left[0].key}, whose layer is not in this hop or has reached a limit"
        only = "".join(
            f" ({name}: {', '.join(each)})" for name in ("kinds", "from_layers") if (each := getattr(sampler, name))
        )
        return (selection.stopped or NO_CANDIDATES) + only

    def _issue(
        self, slot: Slot, picks: Sequence[Pick], budgets: Mapping[str, Budget], most: int, plan: Plan
    ) -> list[Pick]:
        """Returns the picks for which there is no room. Those that another sampler has just made are done with."""
        taken = {pick.key for task in plan.tasks for pick in task.picks}
        before, by_all, left = Counter({layer: plan.size(layer) for layer in budgets}), plan.size(), []
        chosen: dict[str, dict[str, Pick]] = {layer: {} for layer in budgets}
        count = 0
        for pick in picks:
            if pick.key not in taken:
                taken.add(pick.key)
                layer = layer_of(pick.key)
                budget = budgets.get(layer) if count < most else None
                if budget and (
                    not budget.limits or budget.room(before[layer] + len(chosen[layer]), by_all + count) > 0
                ):
                    chosen[layer][id_of(pick.key)] = pick
                    count += 1
                else:
                    left.append(pick)
        for layer, own in chosen.items():
            sources = self._sources[layer]
            for task in sources.tasks(list(own)):
                some, connector = [own[account] for account in task.accounts], sources.connector.settings.type
                plan.tasks.append(NewTask(layer, connector, task, some, slot.sampler.type, slot=slot.name))
        return left
