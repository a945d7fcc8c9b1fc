"""The samplers of a config, each with the layers that it is in charge of."""

from collections import Counter
from typing import TYPE_CHECKING, Any, NamedTuple

from layercrawl.connectors.base import Direction
from layercrawl.sampling.base import Sampler
from layercrawl.sampling.spreading import Snowball

if TYPE_CHECKING:
    from layercrawl.config.models import Config

EVERY_LAYER = "*"
_LIMITS = {"per_hop", "trap_cap", "max_attempts", "max_depth"}  # raising these changes no draw


class Slot(NamedTuple):
    name: str
    owner: str
    sampler: Sampler
    layers: list[str]

    @property
    def place(self) -> tuple[str, ...]:
        return ("sampler",) if self.owner == EVERY_LAYER else ("layers", self.owner, "sampler")

    @property
    def definition(self) -> dict[str, Any]:
        sampler = self.sampler
        own = {"layers": self.layers, "records": sampler.records, "followed": sampler.followed}
        return sampler.model_dump(mode="json", exclude=_LIMITS, exclude_defaults=True) | own


def slots_of(config: "Config") -> list[Slot]:
    """The project's sampler has the layers that name none of their own."""
    owned: list[tuple[str, Sampler, list[str]]] = []
    for name, layer in config.layers.items():
        usual = [] if config.sampler else [Snowball(type="snowball")]
        owned += [(name, sampler, [name]) for sampler in layer.sampler or usual]
    if shared := config.sampler:
        layers = [
            name for name, layer in config.layers.items() if not layer.sampler and shared.layer_weights.get(name, 1)
        ]
        owned += [(EVERY_LAYER, shared, layers)] if layers else []
    seen, slots = Counter[str](), []
    for owner, sampler, layers in owned:
        seen[name := f"{owner}/{sampler.rule}"] += 1
        slots.append(Slot(name if seen[name] == 1 else f"{name}#{seen[name]}", owner, sampler, layers))
    return slots


def wishes(config: "Config", layer: str) -> tuple[Direction | None, int | None]:
    """Which lists the layer's samplers want read, and at most how many pages of each."""
    samplers = [slot.sampler for slot in slots_of(config) if layer in slot.layers]
    lists = {sampler.lists for sampler in samplers} or {None}
    direction: Direction | None = lists.pop() if len(lists) == 1 else "out" if lists == {"out", None} else "both"
    pages = [sampler.most_pages or 0 for sampler in samplers]
    return direction, max(pages) if pages and all(pages) else None
