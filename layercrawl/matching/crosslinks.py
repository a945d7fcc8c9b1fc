"""What it says that one profile links another."""

from collections.abc import Iterator, Mapping, Sequence
from math import log

from layercrawl.matching.profiles import MOVED_TO, VERIFIED_LINK, Profile
from layercrawl.matching.signs import Kind, Sign
from layercrawl.naming import layer_of

# In log odds.
MOVE, VERIFIED, MUTUAL = 12.0, 10.0, 9.0
LEAST_PROOF = 4.0
ON_ONE_LAYER = -4.0  # where channels that recommend each other are common
ONE_WAY, FROM_THE_LARGER, FROM_A_TINY_ONE, TO_ANOTHER = 1.5, 3.4, -1.0, -2.2
TINY = 0.01  # of the other's followers


def crosslinks(profiles: Sequence[Profile], places: Mapping[str, int]) -> Iterator[Sign]:
    for one, profile in enumerate(profiles):
        for key, kind in profile.links.items():
            if (other := places.get(key, one)) != one:
                yield Sign(one, other, *_weighed(profile, profiles[other], kind))


def _weighed(source: Profile, target: Profile, kind: str) -> tuple[Kind, float, str]:
    if kind == MOVED_TO:
        return Kind.PROOF, MOVE, f"{source.key} has moved to {target.key}"
    if kind == VERIFIED_LINK:
        return Kind.PROOF, VERIFIED, f"{source.key} has a verified link to {target.key}"
    # A profile that links many accounts on a layer lists its friends.
    crowd = log(_linked_on(source, target.layer))
    if source.key in target.links:
        weight = MUTUAL - 2 * (crowd + log(_linked_on(target, source.layer)))
        weight = max(ONE_WAY, weight + ON_ONE_LAYER * (source.layer == target.layer))
        return Kind.PROOF if weight >= LEAST_PROOF else Kind.LINK, weight, "the profiles link each other"
    text = f"{source.key} links {target.key}"
    if source.layer == target.layer:
        return Kind.LINK, 0, text
    if source.followers is not None and target.followers:
        if source.followers < TINY * target.followers:
            return Kind.OBJECTION, FROM_A_TINY_ONE, f"{text}, but has under {TINY:.0%} of its followers"
        if source.followers >= target.followers:
            return Kind.LINK, max(0, FROM_THE_LARGER - crowd), f"{text}, which is the smaller"
    return Kind.LINK, max(0, ONE_WAY - crowd), text


def disowned(profiles: Sequence[Profile], one: int, other: int) -> Iterator[Sign]:
    """An account that names its presence on a layer speaks against every other one there."""
    for source, target in ((profiles[one], profiles[other]), (profiles[other], profiles[one])):
        if source.links and source.layer != target.layer and target.key not in source.links:
            # YouTube's @name, user:name and id may be one channel, which only fetching it shows.
            rivals = [key for key in source.links if layer_of(key) == target.layer]
            if rivals and not (target.platform == "youtube" and target.followers is None):
                yield Sign(one, other, Kind.OBJECTION, TO_ANOTHER, f"but {source.key} links {min(rivals)} instead")


def _linked_on(profile: Profile, layer: str) -> int:
    return sum(layer_of(key) == layer for key in profile.links)
