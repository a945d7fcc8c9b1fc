"""One run of several methods on one network, scored for every policy and budget at once."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Literal, NamedTuple, TypeVar

import numpy as np

from layercrawl.arrays import Floats, Ints
from layercrawl.cost import WHOLE_LIST, Policy
from layercrawl.sampling.base import Sampler
from layercrawl.simulation.crawling import Crawled, Run, crawl
from layercrawl.simulation.measures import KS, MEASURES, WEIGHTED_KS, Judge
from layercrawl.simulation.networks import Network

T = TypeVar("T")
VISITS_PER_ACCOUNT = 20


class Method(NamedTuple):
    sampler: Sampler
    # How it arrives at the degree distribution: as it sees it, as the paper's RWRW does, or as `estimate` does.
    degrees: Literal["observed", "paper", "reweighted", "neighbours"] = "observed"


class Trials:
    """Whom a crawl fetches depends on neither budget nor policy, so one crawl serves all, each with its first part."""

    def __init__(
        self,
        network: Network,
        methods: Sequence[Method],
        policies: Sequence[Policy],
        budgets: Sequence[float],
        *,
        both_lists: bool,
    ) -> None:
        self.judge, self._network, self._methods, self._both = Judge(network), network, methods, both_lists
        self._allowed = np.array([[policy.calls_within(budget) for budget in budgets] for policy in policies])
        limits = {method.sampler.most_pages for method in methods}
        self._calls = {pages: [network.calls(policy, both_lists, pages) for policy in policies] for pages in limits}
        self._cuts = {
            pages: [
                network.cut_at(min(WHOLE_LIST, policy.page * (pages or WHOLE_LIST)), both_lists) for policy in policies
            ]
            for pages in limits
        }
        self._lists = {cut: network.lists(both_lists, cut) for cuts in self._cuts.values() for cut in cuts}

    def run(self, run: Run) -> Floats:
        """By method, policy, budget and measure."""
        results = np.zeros((len(self._methods), *self._allowed.shape, len(MEASURES)))
        scored: dict[str, Floats] = {}
        for own, (sampler, degrees) in zip(results, self._methods, strict=True):
            has_estimate = degrees in ("reweighted", "neighbours") and not self._network.is_directed
            if (key := f"{sampler!r} {has_estimate and degrees}") not in scored:
                scored[key] = self._scored(sampler, run, degrees if has_estimate else None)
            own[:] = scored[key][..., : len(MEASURES)]
            if degrees == "paper":
                own[..., : len(KS)] = scored[key][..., WEIGHTED_KS]
        return results

    def _scored(self, sampler: Sampler, run: Run, estimator: str | None) -> Floats:
        rows = np.zeros((*self._allowed.shape, WEIGHTED_KS.stop))
        calls, cuts = self._calls[sampler.most_pages], self._cuts[sampler.most_pages]
        for cut in set(cuts):
            policies = [at for at, own in enumerate(cuts) if own == cut]
            most = min(self._network.size, max(self._allowed[at].max() // calls[at].min() for at in policies))
            visits = VISITS_PER_ACCOUNT * most + 1000 if estimator else 0
            crawled = crawl(sampler, self._lists[cut], run, int(most), most_visits=visits)
            counts, spent = np.array(
                [_affordable(calls[at], crawled.order, self._allowed[at]) for at in policies]
            ).swapaxes(0, 1)
            found = self.judge.prefixes(self._lists[cut], crawled.order, counts.ravel())
            found[:, MEASURES.index("calls")] = spent.ravel()
            if estimator:
                found[:, 0] = self._estimated(crawled, cut, counts.ravel(), estimator)
            rows[policies] = found.reshape(*counts.shape, -1)
        return rows

    def _estimated(self, crawled: Crawled, cut: int, counts: Ints, estimator: str) -> list[float]:
        visits = {count: crawled.visits[: crawled.visits_before[count]] for count in counts.tolist()}
        by_neighbours = estimator == "neighbours"
        errors = {
            count: self.judge.estimated_ks(self._lists[cut], own, by_neighbours=by_neighbours)
            for count, own in visits.items()
        }
        return [errors[count] for count in counts.tolist()]


def _affordable(calls: Ints, order: Ints, allowed: Ints) -> tuple[Ints, Ints]:
    """A crawl ends at the first account that does not fit."""
    spent = np.concatenate([[0], np.cumsum(calls[order[: allowed.max()]])])
    counts = np.searchsorted(spent, allowed, "right") - 1
    return counts, spent[counts]


def on_all_cores(work: Callable[[int], T], numbers: Sequence[int]) -> Iterator[T]:
    threads = ThreadPoolExecutor(os.cpu_count())
    try:
        yield from threads.map(work, numbers)
    finally:
        threads.shutdown(cancel_futures=True)
