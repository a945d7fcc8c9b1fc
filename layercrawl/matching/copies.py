"""Finds messages that repeat another account's words with no link to them."""

from collections import defaultdict
from itertools import chain, islice
from zlib import crc32

import numpy as np
import regex
from rapidfuzz.fuzz import ratio

from layercrawl.arrays import Ints, distinct, ends, numbered, pair_ids, starts_group
from layercrawl.matching.profiles import Conduct, Copy

LEAST_LIKENESS = 90  # percent of the letters
FEWEST_WORDS = 10  # people write shorter texts alike without copying
# MinHash: two texts meet if, in some band, the same pairs of words come first in each of its orders.
BANDS, ORDERS = 12, 3
EARLIEST = 3  # of those that meet in a band, each is compared with the first few
AT_ONCE = 5000
_NO_PART_OF_IT = regex.compile(r"\w+://\S+|\b[\w.-]+\.\w+/\S*|@\w+")
_WORD = regex.compile(
    r"(?V1)[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|[\w--[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]]+"
)
_FACTORS = np.random.RandomState(0).randint(1, 2**63, (BANDS, ORDERS), np.uint64) | np.uint64(1)  # a frozen generator


def words_of(text: str) -> list[str]:
    """None of a text that is too short to tell."""
    words = _WORD.findall(_NO_PART_OF_IT.sub(" ", text).casefold())
    return words if len(words) >= FEWEST_WORDS else []


def find_copies(conduct: Conduct) -> list[Copy]:
    """Each copy leads to the earliest message that it is like, unless that is its author's own, or linked already."""
    posts = ((post, words) for post in conduct.posts() if (words := words_of(post.text)))
    keys, times, signatures = list[str](), list[int](), [np.zeros((BANDS, 0), np.uint64)]
    while some := list(islice(posts, AT_ONCE)):
        keys += (post.key for post, _ in some)
        times += (post.at for post, _ in some)
        signatures.append(_signatures([words for _, words in some]))
    order = np.argsort(times, kind="stable")
    earlier, later = (order[each].tolist() for each in ends(_meetings(np.hstack(signatures)[:, order])))
    candidates = defaultdict[str, list[str]](list)
    for one, other in zip(earlier, later, strict=True):  # the earliest first
        candidates[keys[other]].append(keys[one])
    wanted = sorted({*candidates, *chain.from_iterable(candidates.values())})
    found = {post.key: post._replace(text=" ".join(words_of(post.text))) for post in conduct.posts(wanted)}
    copies = []
    for key, others in sorted(candidates.items()):
        post = found[key]
        alike = [
            (found[each], score) for each in others if (score := ratio(post.text, found[each].text)) >= LEAST_LIKENESS
        ]
        if alike and not any(each.key in post.targets for each, _ in alike):
            first, score = alike[0]
            if first.author != post.author and first.at < post.at:
                copies.append(Copy(key, first.key, round(score / 100, 3)))
    return copies


def _signatures(texts: list[list[str]]) -> Ints:
    ids, words = numbered(list(chain.from_iterable(texts)))
    hashes = np.fromiter((crc32(word.encode()) for word in words), np.uint64, len(words))[ids]
    starts = np.cumsum([0, *map(len, texts)])
    pairs = np.delete(hashes << np.uint64(32) | np.roll(hashes, -1), starts[1:] - 1)
    pairs *= _FACTORS[0, 0]
    pairs ^= pairs >> np.uint64(32)
    first = starts[:-1] - np.arange(len(texts))
    return np.array([sum(np.minimum.reduceat(pairs * factor, first) for factor in band) for band in _FACTORS])


def _meetings(signatures: Ints) -> Ints:
    pairs = np.zeros(0, np.int64)
    for band in signatures:
        order = np.argsort(band, kind="stable")
        places = np.arange(len(order))
        first = np.maximum.accumulate(np.where(starts_group(band[order]), places, 0))
        for step in range(EARLIEST):
            some = np.flatnonzero(places > first + step)
            pairs = distinct(np.concatenate([pairs, pair_ids(order[first[some] + step], order[some])]))
    return pairs
