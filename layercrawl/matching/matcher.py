"""Finds the accounts that are one actor's."""

from collections.abc import Iterable, Iterator
from operator import attrgetter

import numpy as np

from layercrawl.arrays import Ints, chance, distinct, ends, numbered, pair_ids
from layercrawl.config.models import Mode
from layercrawl.matching.conduct import same_neighbours, same_posts
from layercrawl.matching.crosslinks import crosslinks, disowned
from layercrawl.matching.grouping import Given, Grouping, Joins
from layercrawl.matching.likeness import Likeness
from layercrawl.matching.objections import objections
from layercrawl.matching.profiles import Conduct, Matches, Pair, Profile, Settled
from layercrawl.matching.signs import Signs
from layercrawl.matching.websites import websites
from layercrawl.matching.weights import Weights, shipped

LEAST_SCORE: dict[Mode, float] = {"cautious": 0.9, "balanced": 0.35}
LEAST_DOUBT = 0.25
WORTH_A_LOOK = -3.0  # the log odds by names from which objections and neighbours are looked for


def match(
    profiles: Iterable[Profile],
    mode: Mode,
    settled: Settled | None = None,
    conduct: Conduct | None = None,
    weights: Weights | None = None,
) -> Matches:
    ordered = sorted(profiles, key=attrgetter("key"))  # so that the rows' order changes nothing
    if len(ordered) < 2:
        return Matches([], [])
    return _Matcher(ordered, settled or Settled(), weights or shipped()).matches(LEAST_SCORE[mode], conduct)


class _Matcher:
    def __init__(self, profiles: list[Profile], settled: Settled, weights: Weights) -> None:
        self._profiles, self._weights = profiles, weights
        self._keys = [profile.key for profile in profiles]
        self._places = places = {key: at for at, key in enumerate(self._keys)}
        self._platforms = numbered([profile.layer for profile in profiles])[0]
        likeness = Likeness(profiles, self._platforms)
        self._alike, names = likeness.alike(weights.names), likeness.names
        self._actors, self._owner, self._is_handle = names.actors, names.owner, names.is_handle
        together, named = (
            [known for keys in groups if (known := [places[key] for key in keys if key in places])]
            for groups in (settled.together, settled.named)
        )
        apart = [(places[one], places[other]) for one, other in settled.apart if one in places and other in places]
        self._given = Given([*together, *named], [accounts[0] for accounts in named], apart)

    def matches(self, least: float, conduct: Conduct | None) -> Matches:
        profiles, places, alike = self._profiles, self._places, self._alike
        signs = [*crosslinks(profiles, places), *websites(profiles, places)]
        signs += same_posts(conduct.posts(), places) if conduct else ()
        by_name = pair_ids(alike.one, alike.other)[alike.score > WORTH_A_LOOK]
        candidates = distinct(np.concatenate([by_name, Signs(signs).favoured()]))
        for one, other in zip(*(each.tolist() for each in ends(candidates)), strict=True):
            signs += (*disowned(profiles, one, other), *objections(profiles, one, other))
        if conduct:  # neighbours on two layers meet through the actors that are found without them
            first = self._grouping(Signs(signs))
            for _ in first.join(LEAST_SCORE["cautious"]):
                pass
            signs += same_neighbours(candidates, first.group, self._platforms, self._keys, places, conduct)
        return self._joined(Signs(signs), least)

    def _grouping(self, signs: Signs) -> Grouping:
        return Grouping(self._platforms, self._actors, self._alike, signs, self._given, self._weights.groups)

    def _joined(self, signs: Signs, least: float) -> Matches:
        grouping, links = self._grouping(signs), list[Pair]()
        for joins, is_made in grouping.join(least):
            links += self._explained(joins.only(is_made), grouping.group, signs)
        doubts = self._explained(joins.only(chance(joins.log_odds) >= LEAST_DOUBT), grouping.group, signs)
        return Matches(links, sorted(doubts, key=lambda pair: (-pair.score, pair)))

    def _explained(self, joins: Joins, group: Ints, signs: Signs) -> Iterator[Pair]:
        reasons: list[list[str]] = [[] for _ in joins.one]
        for at in np.flatnonzero(joins.features["best_pair"] > WORTH_A_LOOK).tolist():
            reasons[at].append(self._about_names(joins.name[at], joins.other_name[at]))
        counted, places = signs.counted(group, pair_ids(group[joins.one], group[joins.other]))
        for sign, at in zip(counted.tolist(), places.tolist(), strict=True):
            reasons[at] += [signs.all[sign].text] if signs.all[sign].weight else []
        scores = np.minimum(chance(joins.log_odds.astype(float)), 0.999).round(3)
        for one, other, score, own in zip(
            joins.one.tolist(), joins.other.tolist(), scores.tolist(), reasons, strict=True
        ):
            own.sort(key=lambda text: text.startswith("but "))
            yield Pair(self._keys[one], self._keys[other], score, "; ".join(own) or "their names are faintly alike")

    def _about_names(self, *names: int) -> str:
        first, second = sorted(map(self._as_written, names))
        return f"the same {first}" if first.lower() == second.lower() else f"the {first} is like the {second}"

    def _as_written(self, name: int) -> str:
        profile = self._profiles[self._owner[name]]
        if self._is_handle[name]:
            return f'handle "{" / ".join(handle[:80] for handle in profile.handles)}"'
        return f'name "{profile.name[:80]}"'
