"""Samplers that spread from each fetched account once: snowballs, forest fires and spikyballs."""

import math
from itertools import accumulate
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from layercrawl.connectors.base import Direction
from layercrawl.draws import coefficients, uniforms
from layercrawl.sampling.base import UNLIMITED, Pick, Round, Sampler, Selection, Step
from layercrawl.values import Count, Size, Strict, problems_at

P_FORWARD = 0.7
FIRST_LOOK = 10  # candidates looked at for each one wanted
LONGEST_FIRST_LOOK = 20_000
_OPPOSITE: dict[Direction, Direction] = {"out": "in", "in": "out"}


def _of_edges(edges: list[tuple[str, str]]) -> list[Pick]:
    """Each target once, with the first account that led to it."""
    parents: dict[str, str] = {}
    for source, target in edges:
        parents.setdefault(target, source)
    return [Pick(*pair) for pair in parents.items()]


def _first_candidates(round_: Round, rule: str, **parameters: Any) -> list[Pick]:
    """The first few mostly fill a small hop, and finding those takes half as long as sorting all."""
    if (few := FIRST_LOOK * round_.room) <= LONGEST_FIRST_LOOK:
        picks = round_.picks(rule, looked_at=few, **parameters)
        if len(picks) == round_.room:
            return picks
    return round_.picks(rule, looked_at=UNLIMITED, **parameters)


class _OfTwoForms(Sampler):
    """One form takes all of an account's neighbours or none. The other draws among them, and queues."""

    @property
    def draws_or_ranks(self) -> bool:
        return self.queues


class Snowball(_OfTwoForms):
    neighbours: Size | None = None
    max_pages: Size | None = None

    @property
    def rule(self) -> str:
        return "snowball_neighbours" if self.neighbours else "snowball"

    @property
    def most_pages(self) -> int | None:
        return self.max_pages

    @property
    def queues(self) -> bool:
        return self.neighbours is not None

    def select(self, round_: Round) -> Selection:
        if not self.neighbours:
            return Selection(_first_candidates(round_, "snowball"))
        heads, mark = round_.samples.finished_after(round_.state or 0)
        named = round_.ask(self.rule, heads=heads, neighbours=self.neighbours, coefficients=round_.coefficients())
        picks = _of_edges([(parent, key) for key, parent, is_new in named["named"] if is_new])
        steps = [(parent, key) for key, parent, _ in named["named"]]
        return Selection(picks, mark, steps, "exhausted: the last accounts named nobody new")


class ForestFire(_OfTwoForms):
    form: Literal["burn_test", "geometric"] | None = None
    p_burn: float | None = Field(None, ge=0, le=1)
    p_forward: float | None = Field(None, ge=0, lt=1)
    p_backward: float | None = Field(None, ge=0, lt=1)

    @model_validator(mode="after")
    def _is_of_one_form(self) -> Self:
        has_geometric = self.p_forward is not None or self.p_backward is not None
        if (self.queues and self.p_burn is not None) or (self.form == "burn_test" and has_geometric):
            raise problems_at({"form": "p_burn is for the burn test, p_forward and p_backward for the geometric form."})
        if self.p_backward and self.direction == "both":
            raise problems_at({"p_backward": "with `direction: both`, every tie leads forward."})
        return self

    @property
    def queues(self) -> bool:
        return self.form == "geometric" or self.p_forward is not None or self.p_backward is not None

    @property
    def rule(self) -> str:
        return "forest_fire_geometric" if self.queues else "forest_fire"

    @property
    def lists(self) -> Direction | None:
        return "both" if self.p_backward else self.direction

    @property
    def followed(self) -> Direction:
        return self.lists or ("out" if self.queues else "both")

    @property
    def chance_of_burning(self) -> float:
        return 0.5 if self.p_burn is None else self.p_burn

    def select(self, round_: Round) -> Selection:
        return self._geometric(round_) if self.queues else self._burn_test(round_)

    def _burn_test(self, round_: Round) -> Selection:
        # An account's burn test is tossed once and for all, so it does not depend on the round.
        tosses = coefficients(round_.random_seed, round_.slot.partition("/")[0], "burn")
        test = {"p_burn": self.chance_of_burning, "burn_coefficients": tosses}
        forced = round_.state and round_.current_keys([round_.state])[0]
        picks = _first_candidates(round_, "forest_fire", forced=forced, **test)
        if not picks and (rekindled := round_.picks("forest_fire_rekindle")):
            forced = rekindled[0].key
            picks = _first_candidates(round_, "forest_fire", forced=forced, **test)
        return Selection(picks, forced)

    def _geometric(self, round_: Round) -> Selection:
        heads, mark = round_.samples.finished_after(round_.state or 0)
        forward = self.direction or "out"
        chances = {forward: P_FORWARD if self.p_forward is None else self.p_forward}
        chances |= {_OPPOSITE[forward]: self.p_backward} if self.p_backward else {}
        burns = {
            (head, way): int(math.log(1 - uniforms(round_.random_seed, round_.slot, head, way)[0]) / math.log(p))
            for head in heads
            for way, p in chances.items()
            if p
        }
        # Those before it may have taken the start of a head's list, so that many more are listed.
        listed, unburnt = dict(zip(burns, accumulate(burns.values()), strict=True)), dict[Any, Any]()
        for way in chances:
            asked = [[head, listed[head, way]] for head in heads if burns.get((head, way))]
            lists = round_.ask(self.rule, heads=asked, direction=way, coefficients=round_.coefficients())["lists"]
            unburnt |= {(head, way): (parent, keys) for head, parent, keys in lists}
        parents: dict[str, str] = {}
        for burn in burns:
            parent, keys = unburnt.get(burn, ("", []))
            parents |= dict.fromkeys([key for key in keys if key not in parents][: burns[burn]], parent)
        if parents:
            return Selection(
                [Pick(*pair) for pair in parents.items()], mark, [(by, key) for key, by in parents.items()]
            )
        lit = round_.picks("random", limit=1)
        return Selection(lit, mark, [(None, pick.key) for pick in lit])


class Powers(Strict):
    """Properties by which an edge's mass is multiplied, each with its exponent."""

    source: dict[str, float] = {}
    edge: dict[str, float] = {}
    target: dict[str, float] = {}


class Spikyball(Sampler):
    variant: Literal["edgeball", "hubball", "coreball", "fireball", "firecoreball", "uniform"] = "coreball"
    exponent: float = Field(2, ge=-20, le=20)
    edges: Size | None = None
    share: float | None = Field(None, gt=0, le=1)
    max_depth: Count | None = None
    weights: Powers = Powers()

    @model_validator(mode="after")
    def _has_one_size(self) -> Self:
        if self.edges and self.share:
            raise problems_at({"share": "give either `edges` or `share`."})
        return self

    @property
    def queues(self) -> bool:
        return True

    @property
    def powers(self) -> tuple[float, float, float]:
        """Of the weight that leaves an edge's source, of its own, and of that which reaches its target."""
        e = self.exponent
        powers = {"edgeball": (0, 1, 0), "hubball": (e, 1, 0), "coreball": (0, 1, e), "fireball": (-1, 1, 0)}
        a, b, g = (powers | {"firecoreball": (-1, 1, e), "uniform": (0, 0, 0)})[self.variant]
        return float(a), float(b), float(g)

    @property
    def share_drawn(self) -> float:
        return self.share or 0.2

    def select(self, round_: Round) -> Selection:
        mark, depth = round_.state or (0, 0)
        if self.max_depth is not None and depth >= self.max_depth:
            return Selection([], round_.state, stopped=f"max_depth ({self.max_depth}) is reached; raise it to go on")
        heads, mark = round_.samples.finished_after(mark)
        a, b, g = self.powers
        size = {"edges": self.edges, "share": self.share_drawn, "coefficients": round_.coefficients(depth)}
        drawn = round_.picks("spikyball", heads=heads, a=a, b=b, g=g, **size, **self.weights.model_dump())
        edges = [(parent or "", key) for key, parent, _ in drawn]
        steps: list[Step] = [*((head, None) for head in heads), *edges]
        why = "exhausted: no edge leads on from the last level"
        return Selection(_of_edges(edges), [mark, depth + bool(edges)], steps, why)
