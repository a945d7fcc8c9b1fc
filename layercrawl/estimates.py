"""Estimates for a whole network from a walk through part of it, or the reason why there can be none."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from layercrawl.archive.samples import Memory, Samples
from layercrawl.errors import ConfigError, LayercrawlError
from layercrawl.export.sheets import text
from layercrawl.graph.queries import plain
from layercrawl.graph.sample import current_steps
from layercrawl.graph.topology import KEYS_PER_STEP
from layercrawl.reporting import counted
from layercrawl.sampling.slots import wishes
from layercrawl.workspace import Workspace

WALKS = ("random_walk", "non_backtracking", "frontier", "metropolis_hastings")
DEGREE = "degree"
UNKNOWN = "(unknown)"
BATCHES, T_QUANTILE = 20, 2.093  # Student's t for 95%, with 19 degrees of freedom
FEWEST_VISITS = 200
MOST_TRUNCATED = 0.1
TOLERANCE, FEWEST_AGREEING = 0.1, 0.9  # a reported count is a degree if it is this near it, for this share

Account = dict[str, Any]
Terms = Mapping[Any, float]  # what one visit adds to the weight of each value


class InvalidSample(LayercrawlError):
    """The sample does not allow this estimate."""


class Row(NamedTuple):
    of: str  # "mean" or "share"
    value: Any
    estimate: float
    low: float  # the 95% interval
    high: float


@dataclass(frozen=True)
class Estimate:
    property: str
    method: str
    visits: int
    accounts: int
    rows: list[Row]
    caveats: list[str]


def estimate(space: Workspace, name: str, layer: str | None, burn_in: int, reported: str | None) -> Estimate:
    if reported and name != DEGREE:
        raise ConfigError("--reported is for the degree distribution. Leave the property out.")
    database, samples = space.graph_to_read(), Samples(space.journal.store)
    memory = _the_walk(samples.memories(), layer)
    settings = memory.definition
    visited = [key for _, key in current_steps(samples, database, memory.slot) if key][burn_in:]
    relation = {"layers": settings["layers"], "kinds": settings.get("kinds"), "direction": settings["followed"]}
    keys = list(dict.fromkeys(visited))
    accounts: dict[str, Account] = {
        row["key"]: row
        for start in range(0, len(keys), KEYS_PER_STEP)
        for row in database.rows(
            "estimate/accounts", keys=keys[start : start + KEYS_PER_STEP], property=name, reported=reported, **relation
        )[0]["rows"]
    }
    visits = [accounts[key] for key in visited if key in accounts]
    if objection := next(_objections(space, memory, accounts, visits), None):
        raise InvalidSample(f"No estimate: {objection}")
    whole = [visit for visit in visits if not visit["truncated"]]
    caveats = [f"Left out: {counted(cut, 'visit')} to truncated accounts."] if (cut := len(visits) - len(whole)) else []
    is_uniform = settings["type"] == "metropolis_hastings"
    if reported:
        method, terms = "neighbour-count estimate", _neighbour_terms(whole, accounts, reported, is_uniform)
    else:
        method = "mean over a uniform walk" if is_uniform else "re-weighted walk (RWRW)"
        terms = [{_value(visit, name): 1 if is_uniform else 1 / visit["degree"]} for visit in whole]
    if not any(value != UNKNOWN for each in terms for value in each):
        raise ConfigError(f'No visited account has the property "{name}".')
    return Estimate(name, method, len(whole), len({visit["key"] for visit in whole}), _rows(terms, name), caveats)


def _the_walk(memories: list[Memory], layer: str | None) -> Memory:
    there = [each for each in memories if layer is None or layer in each.definition["layers"]]
    walks = [each for each in there if each.definition.get("type") in WALKS]
    if not walks:
        used = sorted({each.slot.partition("/")[2] for each in there} - {"seeds", "manual", "actors"})
        what = f"this sample was drawn by {', '.join(used)}" if used else "no sampler has run here yet"
        raise InvalidSample(
            f"No estimate: {what}. Only in a walk is an account's chance of being sampled known. "
            f"Use one of {', '.join(WALKS)}."
        )
    if len(walks) > 1:
        raise ConfigError(f"There are several walks: {', '.join(each.slot for each in walks)}. Choose with --layer.")
    return walks[0]


def _objections(space: Workspace, memory: Memory, accounts: dict[str, Account], visits: list[Account]) -> Iterator[str]:
    settings = memory.definition
    if memory.is_mixed:
        yield "the walk's settings were changed on the way, so its visits follow no single rule."
    if settings.get("layer_weights"):
        yield "`layer_weights` draw the walk to some layers. Walk without them."
    if memory.state["jumps"] or settings.get("p_jump") or settings.get("mode") in ("restart", "teleport"):
        yield (
            f"the walk jumps ({memory.state['jumps']:,} times so far), which favours accounts near its landing places. "
            "Use `mode: none`, and `direction: both` so that there is no dead end."
        )
    if len(visits) < FEWEST_VISITS:
        yield f"{counted(len(visits), 'visit')} are too few for an interval, which needs {FEWEST_VISITS}. Walk on."
    if any(not each["is_kept"] or not each["degree"] for each in accounts.values()):
        yield "a filter now rejects accounts or ties that the walk went through. Take that change back."
    if not _is_symmetric(space, settings, list(accounts.values())):
        yield (
            "ties run one way, and the walk could not follow all of them in both directions, so its visits are not in "
            "proportion to degree. That needs `direction: both` and a source that lists incoming ties too, "
            "as lists of followers do and messages do not."
        )
    if (truncated := sum(bool(visit["truncated"]) for visit in visits)) > MOST_TRUNCATED * len(visits):
        yield f"{truncated / len(visits):.0%} of the visits were to truncated accounts, whose degrees are unknown."


def _is_symmetric(space: Workspace, settings: dict[str, Any], accounts: list[Account]) -> bool:
    """Either every tie seen from both ends is mutual, or both of each account's lists were read and walked."""
    whole = [each for each in accounts if not each["truncated"]]
    if not any(each["one_way"] for each in whole):
        return True
    layer, *others = settings["layers"]
    if settings["followed"] != "both" or others:  # no source lists the ties that arrive from another layer
        return False
    if (connector := space.blueprint.layers[layer].connector).type == "edgelist":
        return (getattr(connector, "direction", None) or wishes(space.config, layer)[0]) == "both"
    # Only a list of followers shows a tie from an account that was never read.
    has_both = all(any(each[name] for each in whole) for name in ("unread_sources", "unread_targets"))
    return has_both and not any(each["one_way_derived"] for each in whole)


def _value(visit: Account, name: str) -> Any:
    value = visit["degree"] if name == DEGREE else plain(visit["value"])
    return UNKNOWN if value is None else value if type(value) in (int, float) else text(value)


def _neighbour_terms(
    visits: list[Account], accounts: dict[str, Account], reported: str, is_uniform: bool
) -> list[Terms]:
    known = [each for each in accounts.values() if not each["truncated"] and each["reported"] is not None]
    agreeing = sum(abs(each["reported"] - each["degree"]) <= TOLERANCE * each["degree"] for each in known)
    counts = {key: count for visit in accounts.values() for key, _, count in visit["neighbours"]}
    if lacking := sum(count is None or count < 1 for count in counts.values()):
        raise InvalidSample(
            f'No estimate: {lacking:,} of the {len(counts):,} neighbours have no count under "{reported}". '
            "An `accounts` parser rule takes it from the lists."
        )
    if agreeing < FEWEST_AGREEING * len(known) or not known:
        raise InvalidSample(
            f'No estimate: "{reported}" is the degree in the walked network for only {agreeing:,} of the '
            f"{len(known):,} visited accounts, so it cannot stand for the others' degrees."
        )
    terms = {}
    for key, visit in accounts.items():
        degrees, own = Counter(count for _, _, count in visit["neighbours"]), 1 if is_uniform else visit["degree"]
        terms[key] = {degree: number / (own * degree) for degree, number in degrees.items()}
    return [terms[visit["key"]] for visit in visits]


def _rows(terms: list[Terms], name: str) -> list[Row]:
    """Steps are correlated, so the interval comes from how consecutive stretches of the walk differ."""
    batches = [defaultdict[Any, float](float) for _ in range(BATCHES)]
    for at, each in enumerate(terms):
        for value, weight in each.items():
            batches[at * BATCHES // len(terms)][value] += weight
    values = set[Any]().union(*batches)
    numbers = sorted(value for value in values if type(value) in (int, float))
    totals, rows = [sum(batch.values()) for batch in batches], []
    if is_numeric := set(numbers) == values - {UNKNOWN}:
        sums = [sum(value * weight for value, weight in batch.items() if value != UNKNOWN) for batch in batches]
        known = [total - batch.get(UNKNOWN, 0) for total, batch in zip(totals, batches, strict=True)]
        rows.append(Row("mean", None, *_ratio(sums, known)))
    listed = numbers if name == DEGREE else values & {UNKNOWN} if is_numeric else sorted(values, key=str)
    for value in listed:
        share, low, high = _ratio([batch.get(value, 0) for batch in batches], totals)
        rows.append(Row("share", value, share, max(0, low), min(1, high)))
    return rows


def _ratio(above: list[float], below: list[float]) -> tuple[float, float, float]:
    ratio = sum(above) / sum(below)
    spread = sum((one - ratio * other) ** 2 for one, other in zip(above, below, strict=True)) / (BATCHES - 1)
    margin = T_QUANTILE * math.sqrt(spread * BATCHES) / sum(below)
    return ratio, ratio - margin, ratio + margin
