"""Random walks. Neo4j takes the free steps, many to a query, and halts before an account that has to be fetched."""

from typing import Any, ClassVar, Literal, Self

import msgspec
from pydantic import Field, model_validator

from layercrawl.draws import PRIME, uniforms
from layercrawl.sampling.base import PER_HOP_IN_STEPS, Pick, Pool, Round, Sampler, Selection, Step
from layercrawl.values import Size, problems_at

FIRST_STEPS, MOST_STEPS = 6, 512  # in one query, whose list of visits grows slow beyond that
P_JUMP = 0.15
NO_START = "no candidates: there is no seed to start from, and no account that another layer leads to"
PENDING = "it waits for an account that is pending"


class InSteps(Sampler):
    per_hop: Size | None = PER_HOP_IN_STEPS

    goes_in_steps: ClassVar[bool] = True

    @property
    def records(self) -> Literal["ties", "mutual ties", "members"]:
        return "ties"


def starts(round_: Round, pool: Pool, count: int, purpose: object) -> list[str]:
    """Distinct accounts as far as the pool has any, and then the same again."""
    if pool == "seeds" and (seeds := round_.seeds()):
        keys = sorted(seeds, key=lambda key: uniforms(round_.random_seed, round_.slot, purpose, key))
    else:
        draws = [uniforms(round_.random_seed, round_.slot, purpose, at)[0] for at in range(4 * count)]
        keys = list(dict.fromkeys(round_.from_pool(pool, draws)))
    return [keys[at % len(keys)] for at in range(count)] if keys else []


def lacking(needed: list[list[Any]], state: Any, steps: list[Step]) -> Selection:
    """`needed` are [key, parent, state]."""
    parents = {key: parent for key, parent, its_state in reversed(needed) if its_state == "discovered"}
    picks = [Pick(key, parents[key]) for key in dict.fromkeys(key for key, _, _ in needed) if key in parents]
    return Selection(picks, msgspec.to_builtins(state), steps, PENDING)


class Position(msgspec.Struct):
    step: int = 0
    misses: int = 0  # steps since the last new account
    jumps: int = 0
    at: str | None = None
    previous: str | None = None
    start: str | None = None
    positions: list[str] = []  # of several walkers
    pending: dict[str, Any] = {}  # the step that is under way


class Walk(InSteps):
    trap_cap: Size = 1000

    def draws(self, round_: Round, walk: Position, count: int) -> list[dict[str, Any]]:
        draws: list[dict[str, Any]] = []
        for step in range(walk.step, walk.step + count):
            *four, u, coin, where = uniforms(round_.random_seed, round_.slot, step)
            draws.append({"coefficients": [int(each * PRIME) for each in four], "u": u, "is_jump": False})
            if coin < self.chance_of_jump:
                draws[-1] |= {"is_jump": True, "where": where}
        return draws

    @property
    def chance_of_jump(self) -> float:
        return 0

    def trapped(self, walk: Position, steps: list[Step]) -> Selection:
        why = f"trapped: {self.trap_cap:,} steps in a row found no new account; raise trap_cap to go on"
        return Selection([], msgspec.to_builtins(walk), steps, why)


class RandomWalk(Walk):
    mode: Literal["none", "restart", "teleport"] | None = None
    p_jump: float | None = Field(default=None, ge=0, lt=1)
    jump_to: Pool = "seeds"

    @model_validator(mode="after")
    def _jumps_somewhere(self) -> Self:
        if self.p_jump and self.mode == "none":
            raise problems_at({"p_jump": "this needs `mode: restart` or `mode: teleport`."})
        return self

    @property
    def chance_of_jump(self) -> float:
        return (P_JUMP if self.mode in ("restart", "teleport") else 0) if self.p_jump is None else self.p_jump

    def select(self, round_: Round) -> Selection:
        walk, steps, count = msgspec.convert(round_.state or {}, Position), list[Step](), FIRST_STEPS
        while walk.misses < self.trap_cap:
            draws = self.draws(round_, walk, count if walk.at else 1)
            if walk.at is None and not walk.pending:
                walk.pending = {
                    "is_jump": True,
                    "where": uniforms(round_.random_seed, round_.slot, "start", walk.step)[0],
                }
            draws[0] |= walk.pending
            if not self._aim_jumps(round_, walk, draws):
                return Selection([], msgspec.to_builtins(walk), steps, NO_START)
            position = {"at": walk.at, "previous": walk.previous, "misses": walk.misses, "trap_cap": self.trap_cap}
            went = round_.ask(self.rule, draws=draws, **position)["walk"]
            if went["visits"][:1] in ([], [""]) and not went["wanted"] and _renamed(round_, walk):
                continue
            for key, draw in zip(went["visits"], draws, strict=False):
                if key:
                    steps.append((None if draw["is_jump"] else walk.at, key))
                    walk.jumps += draw["is_jump"] and walk.at is not None
                    walk.at, walk.start = key, walk.start or key
            walk.step += len(went["visits"])
            walk.misses, walk.previous, walk.pending = went["misses"], went["previous"], {}
            if wanted := went["wanted"]:
                is_jump = draws[len(went["visits"])]["is_jump"]
                walk.pending, walk.misses = {"forced": wanted, "is_jump": is_jump}, -1
                return lacking([[wanted, None if is_jump else walk.at, went["halt"]]], walk, steps)
            if went["halt"]:
                walk.pending = {"is_jump": True, "where": draws[len(went["visits"])]["u"]}
            else:
                count = min(8 * count, MOST_STEPS)
        return self.trapped(walk, steps)

    def _aim_jumps(self, round_: Round, walk: Position, draws: list[dict[str, Any]]) -> bool:
        if not (jumps := [draw for draw in draws if draw["is_jump"] and "forced" not in draw]):
            return True
        if self.mode == "restart" and walk.start:
            targets = [walk.start] * len(jumps)
        else:
            targets = round_.from_pool(self.jump_to if walk.at else "seeds", [draw["where"] for draw in jumps])
        for draw, target in zip(jumps, targets, strict=False):
            draw["forced"] = target
        return bool(targets)


def _renamed(round_: Round, walk: Position) -> bool:
    """A walker that cannot go on may only have lost track of an account that was merged."""
    keys = [walk.at, walk.start, walk.pending.get("forced"), *walk.positions]
    if (current := round_.current_keys(keys)) == keys:
        return False
    walk.at, walk.start, _, *walk.positions = current
    walk.pending = walk.pending | ({"forced": current[2]} if current[2] else {})
    return True


class Frontier(Walk):
    walkers: Size = 10

    def select(self, round_: Round) -> Selection:
        walk, steps, count = msgspec.convert(round_.state or {}, Position), list[Step](), FIRST_STEPS
        if not walk.pending:
            _renamed(round_, walk)
        is_fresh = False
        while walk.misses < self.trap_cap:
            if len(walk.positions) != self.walkers:
                walk.positions, is_fresh, walk.pending = starts(round_, "seeds", self.walkers, walk.step), True, {}
                if not walk.positions:
                    return Selection([], round_.state, steps, NO_START)
            is_unchecked = count == FIRST_STEPS and not walk.pending
            if is_unchecked and (needed := round_.ask("unranked", positions=walk.positions, score=None)["needed"]):
                return lacking(needed, walk, steps)
            draws = self.draws(round_, walk, count)
            draws[0] |= walk.pending
            position = {"positions": walk.positions, "misses": walk.misses, "trap_cap": self.trap_cap}
            found = round_.ask("frontier", draws=draws, **position)
            if found["has_former_keys"] and _renamed(round_, walk):
                continue
            went = found["walk"]
            for walker, source, target in filter(None, went["visits"]):
                steps.append((source, target))
                walk.positions[walker], is_fresh = target, False
            walk.step += len(went["visits"])
            walk.misses, walk.pending, count = went["misses"], {}, min(8 * count, MOST_STEPS)
            if wanted := went["wanted"]:
                walk.pending, walk.misses = {"forced": wanted, "walker": went["walker"]}, -1
                return lacking([[wanted, walk.positions[went["walker"]], went["halt"]]], walk, steps)
            if went["halt"] and (is_fresh or not walk.step):
                return Selection([], msgspec.to_builtins(walk), steps, "exhausted: every walker is at a dead end")
            if went["halt"]:
                walk.positions, walk.jumps, count = [], walk.jumps + 1, FIRST_STEPS
        return self.trapped(walk, steps)
