"""What the samplers have chosen, as against all that the crawl has observed on the way."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import partial

from layercrawl.archive.samples import Memory, Samples
from layercrawl.graph.aliases import resolve
from layercrawl.graph.database import Database
from layercrawl.sampling.base import Step

_NAMED = ("/seeds", "/manual", "/actors")


@dataclass
class Sample:
    accounts: set[str] = field(default_factory=set)
    whole: set[str] = field(default_factory=set)  # every tie among these is in the sample
    levels: dict[str, int] = field(default_factory=dict)  # as is each from one of these to its level or an earlier one
    pairs: defaultdict[tuple[str, str], list[list[str] | None]] = field(default_factory=lambda: defaultdict(list))

    def has_tie(self, source: str, target: str, kind: str) -> bool:
        if source in self.whole and target in self.whole:
            return True
        if source in self.levels and target in self.levels and self.levels[target] <= self.levels[source]:
            return True
        return any(kinds is None or kind in kinds for kinds in self.pairs.get((source, target), ()))


def current_steps(samples: Samples, database: Database, slot: str) -> list[Step]:
    steps = samples.steps(slot)
    keys = {key for step in steps for key in step if key}
    aliases = database.read(partial(resolve, label="Account", keys=keys))
    return [
        (source and aliases.get(source, source), target and aliases.get(target, target)) for source, target in steps
    ]


def read_sample(samples: Samples, database: Database) -> Sample:
    sample, memories = Sample(), samples.memories()
    # A seed that a walker never reached was observed, but is no part of its sample.
    records = defaultdict[str, set[str]](set)
    for memory in memories:
        for layer in () if memory.slot.endswith(_NAMED) else memory.definition["layers"]:
            records[layer].add(memory.definition["records"])
    for memory in memories:
        kind, own = memory.definition["records"], records[memory.definition["layers"][0]]
        if kind == "members":
            sample.whole.update(memory.state["members"])
        elif kind != "accounts":
            _add_steps(sample, memory, current_steps(samples, database, memory.slot))
        elif not own or "accounts" in own:
            sample.whole.update(samples.selected_by(memory.slot))
    aliases = database.read(partial(resolve, label="Account", keys=sample.whole))
    sample.whole = {aliases.get(key, key) for key in sample.whole}
    sample.accounts |= sample.whole
    return sample


def _add_steps(sample: Sample, memory: Memory, steps: list[Step]) -> None:
    direction = "both" if memory.definition["records"] == "mutual ties" else memory.definition["followed"]
    level, is_in_level = 0, False
    for source, target in dict.fromkeys(steps):
        sample.accounts.update(filter(None, (source, target)))
        level, is_in_level = level + (target is None and not is_in_level), target is None
        if source and not target:
            sample.levels.setdefault(source, level)
        elif source and target and source != target:
            ways = {"out": [(source, target)], "in": [(target, source)], "both": [(source, target), (target, source)]}
            for pair in ways[direction]:
                sample.pairs[pair].append(memory.definition.get("kinds"))
