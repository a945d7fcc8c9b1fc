"""The seam between a crawl and a sampler."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, NamedTuple, Self

from pydantic import Field, model_validator

from layercrawl.connectors.base import Direction
from layercrawl.draws import coefficients
from layercrawl.statements import statement
from layercrawl.values import LayerName, OneOrMore, Size, Strict, problems_at

if TYPE_CHECKING:
    from layercrawl.archive.samples import Samples
    from layercrawl.graph.database import Database

Step = tuple[str | None, str | None]  # a sampled edge, or a visit and where it came from
Pool = Literal["seeds", "known"]
NO_CANDIDATES = "no candidates: no unfetched account is tied to a fetched one"
PER_HOP_IN_STEPS = 100
UNLIMITED = 2**62


class Pick(NamedTuple):
    key: str
    parent: str | None  # the account that led to it
    depth: int | None = None


class Selection(NamedTuple):
    picks: list[Pick]  # accounts to fetch, all of them `discovered` and unrejected
    state: Any = None  # journalled with the picks, as JSON, and handed back in the next round
    steps: Sequence[Step] = ()
    stopped: str | None = None  # why there are no picks


@dataclass(frozen=True)
class Round:
    database: "Database"
    samples: "Samples"
    sampler: "Sampler"
    slot: str
    layers: list[str]  # on which it may pick
    random_seed: int
    number: int  # how many selections this sampler has made
    room: int  # the most accounts that the hop and the budgets allow
    state: Any
    folder: Path
    kept: dict[str, Any] = field(default_factory=dict)  # lasts for the hop

    @cached_property
    def parameters(self) -> dict[str, Any]:
        """What every sampler's statement is given."""
        sampler = self.sampler
        return {
            "layers": self.layers,
            "from_layers": sampler.from_layers,
            "kinds": sampler.kinds,
            "direction": sampler.followed,
            "layer_weights": sampler.layer_weights,
            "coefficients": self.coefficients(self.number),
            "limit": self.room,
        }

    def coefficients(self, *purpose: object) -> list[int]:
        return coefficients(self.random_seed, *self.slot.split("/"), *purpose)

    def run(self, text: str, /, **parameters: Any) -> list[dict[str, Any]]:
        """Run Cypher, read-only."""
        return self.database.records(text, self.parameters | parameters)

    def ask(self, name: str, /, **parameters: Any) -> dict[str, Any]:
        """The one record of a statement in `cypher/samplers`."""
        return self.run(statement(f"samplers/{name}"), **parameters)[0]

    def picks(self, name: str, /, **parameters: Any) -> list[Pick]:
        return [Pick(*pick) for pick in self.ask(name, **parameters)["picks"]]

    def current_keys(self, keys: Sequence[Any]) -> list[Any]:
        """A key in a sampler's state may since have become an alias."""
        aliases = dict(self.database.record(statement("identity/resolve", Label="Account"), keys=keys)["pairs"])
        return [aliases.get(key, key) for key in keys]

    def seeds(self) -> list[str]:
        if "seeds" not in self.kept:
            self.kept["seeds"] = self.ask("pool", pool="seeds", draws=None)["keys"]
        return list(self.kept["seeds"])

    def from_pool(self, pool: Pool, draws: list[float]) -> list[str]:
        """An account for each draw from 0 to 1, or none if the pool is empty."""
        if pool == "seeds" and (seeds := self.seeds()):
            return [seeds[int(draw * len(seeds))] for draw in draws]
        return list(self.ask("pool", pool="entries" if pool == "seeds" else pool, draws=draws)["keys"])


class Sampler(Strict):
    """A sampler's settings and its driver in one. A subclass adds its own settings as fields."""

    type: str
    direction: Direction | None = None
    kinds: OneOrMore[str] | None = None
    from_layers: OneOrMore[LayerName] | None = None
    layer_weights: dict[LayerName, Annotated[float, Field(ge=0)]] = {}
    per_hop: Size | None = None  # with none, a hop is one round

    usual_direction: ClassVar[Direction] = "both"
    # It asks for what it lacks, and asks again if that was not fetched. So it sees all its layers, whatever the room.
    goes_in_steps: ClassVar[bool] = False

    @abstractmethod
    def select(self, round_: Round) -> Selection:
        """Choose from the stored graph alone, with no chance but what `random_seed` gives."""

    def check(self, folder: Path) -> str | None:
        """Raise ValueError for what is wrong with its files. Returns any Cypher of the researcher's, to be checked."""
        return None

    @property
    def rule(self) -> str:
        """The name of its file in `cypher/samplers`, and of its state."""
        return self.type

    @property
    def followed(self) -> Direction:
        return self.direction or self.usual_direction

    @property
    def lists(self) -> Direction | None:
        """The lists that it wants of a connector that has a choice."""
        return self.direction

    @property
    def most_pages(self) -> int | None:
        return None

    @property
    def queues(self) -> bool:
        """Whether it picks each account only once, so that those for which there is no room have to wait."""
        return False

    @property
    def records(self) -> Literal["accounts", "ties", "mutual ties", "members"]:
        """Its sample is the accounts that it picks, the ties in its steps, or its state's `members`."""
        return "ties" if self.queues else "accounts"

    @property
    def runs_only_our_cypher(self) -> bool:
        return type(self).__module__.startswith(f"{__package__}.") and self.type != "cypher"

    @property
    def draws_or_ranks(self) -> bool:
        return True

    @model_validator(mode="after")
    def _weights_have_an_effect(self) -> Self:
        if not self.draws_or_ranks and set(self.layer_weights.values()) - {0, 1}:
            raise problems_at({"layer_weights": f"{self.type} takes all or none, so a weight can only be 0 or 1."})
        return self
