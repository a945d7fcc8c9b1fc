"""Joins accounts into groups, the surest first, judging each join in the light of its rivals."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from layercrawl.arrays import Bools, Floats, Ints, best_of_others, ends, pair_ids, softplus, starts_group
from layercrawl.matching.likeness import UNLIKE, Alike
from layercrawl.matching.signs import FORGEABLE, Signs
from layercrawl.matching.weights import Linear, log_odds

STRONG = 2.0  # a name score from which a pair counts in estimating how many accounts have a partner
UNKNOWN_NAMES = -4.0  # the odds from which other evidence starts where names tell nothing
STAGES = (0.99, 0.97, 0.93, 0.88, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3)
MOST_ROUNDS = 3  # at each stage but the last


class Joins(NamedTuple):
    """Pairs of groups, each with the two accounts that speak most for it."""

    one: Ints
    other: Ints
    log_odds: Floats
    name: Ints  # the two groups' most alike names
    other_name: Ints
    features: dict[str, Floats]

    def only(self, chosen: Bools | Ints) -> "Joins":
        features = {name: values[chosen] for name, values in self.features.items()}
        one, other, odds, name, other_name = (each[chosen] for each in self[:-1])
        return Joins(one, other, odds, name, other_name, features)


class Given(NamedTuple):
    """What the researcher has settled, in accounts' numbers."""

    together: Sequence[Sequence[int]] = ()
    named: Sequence[int] = ()  # no two of their groups are joined
    apart: Sequence[tuple[int, int]] = ()


class Grouping:
    def __init__(self, platforms: Ints, actors: int, alike: Alike, signs: Signs, given: Given, weights: Linear) -> None:
        self._platforms, self._actors, self._signs, self._weights = platforms, actors, signs, weights
        self.group = np.arange(len(platforms), dtype=np.int32)
        for accounts in given.together:
            self.group[list(accounts)] = min(accounts)
        self._named = np.array(given.named, np.int32)
        self._apart = np.array(given.apart, np.int32).reshape(-1, 2)
        self._pairs = _with_signed(alike, signs)
        self._have_partners, self._have_seconds = _shares(platforms, alike)

    def join(self, least: float) -> Iterator[tuple[Joins, Bools]]:
        """Round by round, all possible joins and those that are made. The last round makes none."""
        for stage in (*(each for each in STAGES if each > least), least):
            rounds = 0
            while stage == least or rounds < MOST_ROUNDS:
                joins, rounds = self._possible(), rounds + 1
                is_made = self._mutually_best(joins) & (joins.log_odds >= np.log(stage / (1 - stage)))
                yield joins, is_made
                if not is_made.any():
                    break
                renamed = np.arange(len(self.group), dtype=np.int32)
                renamed[self.group[joins.other[is_made]]] = self.group[joins.one[is_made]]
                self.group = renamed[self.group]

    def _mutually_best(self, joins: Joins) -> Bools:
        order = np.lexsort((joins.other, joins.one, -joins.log_odds))
        rank = np.empty(len(order), np.int64)
        rank[order] = np.arange(len(order))
        best = np.full(len(self.group), len(order))
        for account in (joins.one, joins.other):
            np.minimum.at(best, self.group[account], rank)
        return np.asarray((best[self.group[joins.one]] == rank) & (best[self.group[joins.other]] == rank))

    def _possible(self) -> Joins:
        group, pairs = self.group, self._pairs
        between = pair_ids(group[pairs.one], group[pairs.other])
        is_open = (group[pairs.one] != group[pairs.other]) & ~np.isin(between, pair_ids(*group[self._apart].T))
        self._pairs = pairs = Alike(*(each[is_open] for each in pairs))
        between = between[is_open]
        order = np.argsort(between, kind="stable")  # so the best pair stays first
        first = np.flatnonzero(starts_group(between[order]))
        best, ids = order[first], between[order[first]]
        one, other = pairs.one[best], pairs.other[best]
        size = np.bincount(group, minlength=len(group)).astype(np.float32)
        sums = np.add.reduceat(pairs.score[order] - UNLIKE, first) if len(first) else pairs.score
        top, mean = pairs.score[best], UNLIKE + sums / (size[group[one]] * size[group[other]])
        is_on = np.zeros((self._platforms.max(initial=0) + 1, len(group)), bool)
        is_on[self._platforms, group] = True
        overlap = np.asarray(sum(row[group[one]] & row[group[other]] for row in is_on))
        signed = self._signs.between(group, ids)
        strength = signed.added_to(0.7 * top + 0.3 * mean, UNKNOWN_NAMES)
        features = {"best_pair": top, "best_pair_above_0": np.maximum(top, 0), "mean_pair": mean}
        features |= {"decoy_shift": pairs.shift[best], "size_of_list": np.full_like(top, np.log(self._actors))}
        features |= self._rivalry(group[one], group[other], strength, overlap == 0, is_on, size)
        partners = self._have_partners[self._platforms[one], self._platforms[other]]
        features |= {"have_partners": partners, "have_partners_if_weak": partners * np.minimum(top, 0)}
        features = _by_overlap(features, overlap, self._have_seconds)
        odds = signed.added_to(log_odds(self._weights, features), UNKNOWN_NAMES)
        odds = np.where((overlap > 0) & ~signed.is_proof, np.minimum(odds, FORGEABLE), odds)
        one, other = signed.strongest(one, other, top)
        return Joins(one, other, odds, pairs.name[best], pairs.other_name[best], features).only(self._is_allowed(ids))

    def _rivalry(
        self, one: Ints, other: Ints, strength: Floats, fits: Bools, is_on: Bools, size: Floats
    ) -> dict[str, Floats]:
        """A rival would fill the same platform of a group. A sibling is alike, but has a platform in common with it."""
        own, partner = np.concatenate([one, other]), np.concatenate([other, one])
        strength, fits = np.tile(strength, 2), np.tile(fits, 2)
        rival = np.full_like(strength, UNLIKE)
        for row in is_on:
            some = np.flatnonzero(row[partner])
            rival[some] = np.maximum(
                rival[some], best_of_others(own[some], np.where(fits, strength, UNLIKE)[some], UNLIKE)
            )
        sibling = best_of_others(own, np.where(fits, UNLIKE, strength), UNLIKE)
        each = {
            "rival_ahead": softplus(rival - strength),
            "rival": softplus(rival + 3),
            "sibling_ahead": softplus(sibling - strength),
            "sibling": softplus(sibling + 3),
            "accounts": np.log(size[own]),
        }
        return {
            f"{name}_{which}": choose(values[: len(one)], values[len(one) :])
            for name, values in each.items()
            for which, choose in (("low", np.minimum), ("high", np.maximum))
        }

    def _is_allowed(self, ids: Ints) -> Bools:
        is_named = np.zeros(len(self.group), bool)
        is_named[self.group[self._named]] = True
        one, other = ends(ids)
        return np.asarray(~(is_named[one] & is_named[other]))


def _by_overlap(features: dict[str, Floats], overlap: Ints, have_seconds: float) -> dict[str, Floats]:
    """A join that gives an actor a second account on a platform has further weights."""
    is_second = (overlap > 0).astype(np.float32)
    names = ("best_pair", "mean_pair", "accounts_low", "accounts_high")
    second = {f"second_{name}": features[name] * is_second for name in names}
    return features | second | {"second": is_second, "second_is_usual": is_second * np.float32(have_seconds)}


def _with_signed(alike: Alike, signs: Signs) -> Alike:
    """Best first, and with the pairs that only other evidence speaks for."""
    one, other = ends(np.setdiff1d(signs.favoured(), pair_ids(alike.one, alike.other)))
    unlike = np.full(len(one), UNLIKE, np.float32)
    pairs = [*map(np.concatenate, zip(alike, (one, other, unlike, 0 * unlike, one, other), strict=True))]
    order = np.argsort(-pairs[2], kind="stable")
    return Alike(*(each[order] for each in pairs))


def _shares(platforms: Ints, alike: Alike) -> tuple[Floats, float]:
    """As logarithms, how many accounts seem to have a partner: for each two platforms, and on their own."""
    sizes = np.bincount(platforms).astype(np.float32)
    found = np.zeros((len(sizes), len(sizes)), np.float32)
    is_strong = alike.score > STRONG
    np.add.at(found, (platforms[alike.one[is_strong]], platforms[alike.other[is_strong]]), 1)
    seconds = (np.trace(found) + 1) / (found.sum() + 50)
    np.fill_diagonal(found, 0)
    found, possible = found + found.T, np.minimum.outer(sizes, sizes)
    overall = (found.sum() / 2 + 1) / ((possible.sum() - sizes.sum()) / 2 + 5)
    return np.log(np.minimum((found + 10 * overall) / (possible + 10), 1)), float(np.log(seconds))
