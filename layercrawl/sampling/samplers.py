"""The built-in samplers. Each one's rule is the Cypher file of its name."""

from typing import Any, Literal

from pydantic import Field

from layercrawl.config.values import Size
from layercrawl.draws import coefficients
from layercrawl.sampling.base import Pick, Round, Sampler, Selection


def _query(sampler: Sampler, statement: str, round_: Round, **parameters: Any) -> list[Pick]:
    usual = {
        "layer": round_.layer,
        "direction": sampler.direction or "both",
        "coefficients": coefficients(round_.random_seed, round_.layer, sampler.type, round_.number),
        "limit": round_.room,
    }
    return [Pick(*pick) for pick in round_.read(f"samplers/{statement}", **usual | parameters)[0]["picks"]]


class Seeds(Sampler):
    """Not for configs: each layer runs it ahead of its own sampler."""

    def select(self, round_: Round) -> Selection:
        return Selection(_query(self, "seeds", round_))


class HandPicked(Sampler):
    """Likewise, for the accounts that the researcher has marked `include`."""

    def select(self, round_: Round) -> Selection:
        return Selection(_query(self, "manual", round_))


class SeedsOnly(Sampler):
    def select(self, round_: Round) -> Selection:
        return Selection([])


class Snowball(Sampler):
    def select(self, round_: Round) -> Selection:
        return Selection(_query(self, "snowball", round_))


class Random(Sampler):
    k: Size = 100

    def select(self, round_: Round) -> Selection:
        return Selection(_query(self, "random", round_, limit=min(self.k, round_.room)))


class Degree(Sampler):
    k: Size = 100
    score: Literal["observed", "weighted"] = "observed"

    def select(self, round_: Round) -> Selection:
        return Selection(_query(self, "degree", round_, limit=min(self.k, round_.room), score=self.score))


class ForestFire(Sampler):
    p_burn: float = Field(0.5, ge=0, le=1)

    def select(self, round_: Round) -> Selection:
        # An account's burn test is tossed once and for all, so it does not depend on the round.
        test = {"p_burn": self.p_burn, "burn_coefficients": coefficients(round_.random_seed, round_.layer, "burn")}
        forced = round_.state and round_.current_key(round_.state)
        picks = _query(self, "forest_fire", round_, forced=forced, **test)
        if not picks and (rekindled := _query(self, "forest_fire_rekindle", round_)):
            forced = rekindled[0].key
            picks = _query(self, "forest_fire", round_, forced=forced, **test)
        return Selection(picks, forced)
