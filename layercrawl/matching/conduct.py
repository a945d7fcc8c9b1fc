"""What it says that two accounts post the same things, or are tied to the same actors."""

from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import log2

import numpy as np

from layercrawl.arrays import Ints, distinct, ends, pair_ids
from layercrawl.links.web import page
from layercrawl.matching.copies import words_of
from layercrawl.matching.profiles import Conduct, Post
from layercrawl.matching.signs import Kind, Sign

RARE, CLOSE = 4, 3600  # at most so many posts of one thing, and seconds between two
FEWEST_OCCASIONS, MOST_FOR_POSTS = 3, 4.5  # alone, posts reach no more than the review: mirrors and bots copy too
FEWEST_SHARED, MOST_FOR_NEIGHBOURS = 2, 3.0
MANY_NEIGHBOURS, NONE_SHARED = 10, -2.0


def same_posts(posts: Iterable[Post], places: Mapping[str, int]) -> Iterator[Sign]:
    flat = array("q")
    for post in posts:
        if (author := places.get(post.author)) is not None:
            things = {post.key, *post.targets, *map(page, post.urls), " ".join(words_of(post.text))}
            for thing in filter(None, things):
                flat.extend((hash(thing), post.at, author))
    table = np.frombuffer(flat, np.int64).reshape(-1, 3)
    thing, at, author = table[np.argsort(table[:, 0])].T
    _, which, uses = np.unique(thing, return_inverse=True, return_counts=True)
    thing, at, author = (each[uses[which] <= RARE] for each in (thing, at, author))
    occasions = set[tuple[int, int]]()  # a post's text and its links are one, and so are the posts of an hour
    for gap in range(1, RARE):
        is_pair = (thing[gap:] == thing[:-gap]) & (author[gap:] != author[:-gap]) & (abs(at[gap:] - at[:-gap]) <= CLOSE)
        hours = np.minimum(at[gap:], at[:-gap])[is_pair] // CLOSE
        occasions.update(zip(pair_ids(author[gap:], author[:-gap])[is_pair].tolist(), hours.tolist(), strict=True))
    for pair, times in sorted(Counter(pair for pair, _ in occasions).items()):
        if times >= FEWEST_OCCASIONS:
            text = f"both posted the same rare link or text within an hour, {times:,} times"
            yield Sign(pair >> 32, pair & 0xFFFFFFFF, Kind.BEHAVIOUR, min(MOST_FOR_POSTS, 1.5 * log2(times)), text)


def same_neighbours(
    pairs: Ints, group: Ints, platforms: Ints, keys: Sequence[str], places: Mapping[str, int], conduct: Conduct
) -> Iterator[Sign]:
    """A neighbour stands for its whole group, so that ties on two layers can meet."""
    ones, others = ends(distinct(pairs))
    found = conduct.neighbours([keys[at] for at in distinct(np.concatenate([ones, others])).tolist()])
    groups, layers = group.tolist(), platforms.tolist()
    around = {places[key]: {groups[places[each]] for each in own if each in places} for key, own in found.items()}
    present = set(zip(groups, layers, strict=True))
    for one, other in zip(ones.tolist(), others.tolist(), strict=True):
        here, there = (around.get(at, set()) - {groups[one], groups[other]} for at in (one, other))
        shared = len(here & there)
        comparable = [sum((each, layers[at]) in present for each in own) for own, at in ((here, other), (there, one))]
        if shared >= FEWEST_SHARED:
            weight = MOST_FOR_NEIGHBOURS * min(1, shared / 5) * min(1, 2 * shared / max(shared, *comparable))
            yield Sign(one, other, Kind.NEIGHBOURS, weight, f"they share {shared:,} neighbours")
        elif not shared and min(comparable) >= MANY_NEIGHBOURS:
            yield Sign(one, other, Kind.NEIGHBOURS, NONE_SHARED, "but they share none of their many neighbours")
