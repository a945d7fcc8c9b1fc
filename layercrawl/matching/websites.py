"""What it says that two profiles name the same website."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Sequence
from itertools import combinations

from layercrawl.links.recognising import urls_in
from layercrawl.links.web import outlet, page
from layercrawl.matching import spelling
from layercrawl.matching.profiles import Profile
from layercrawl.matching.signs import Kind, Sign
from layercrawl.naming import id_of

# In log odds. Staff and fans name a site too, so it takes both accounts' names to make it plainly their own.
VERIFIED, NAMED_LIKE_BOTH, SHARED, SAME_HOST = 9.0, 7.0, 4.5, 2.0
PER_FURTHER_HOLDER = -2.5  # on one layer
MOST_HOLDERS = 12
# Here only the whole address is someone's. Other such hosts show by their many holders.
HUBS = re.compile(
    r"linktr\.ee|linkin\.bio|bio\.link|lnk\.bio|beacons\.ai|campsite\.bio|taplink\.cc|solo\.to|about\.me|msha\.ke"
    r"|allmylinks\.com|wonderl\.ink|patreon\.com|paypal\.(me|com)|ko-fi\.com|buymeacoffee\.com|boosty\.to|steadyhq\.com"
    r"|(\w+\.)?(linkedin|github|medium|google|spotify|apple|amazon|soundcloud|vimeo|whatsapp|vk|rumble|odysee)\.com"
    r"|twitch\.tv|discord\.(gg|com)|wa\.me|dzen\.ru|rutube\.ru|ok\.ru|orcid\.org|\w+\.wikipedia\.org"
)


def websites(profiles: Sequence[Profile], known: Container[str]) -> Iterator[Sign]:
    pages, hosts = defaultdict[str, list[int]](list), defaultdict[str, list[int]](list)
    for at, profile in enumerate(profiles):
        if profile.urls or profile.bio or profile.links or profile.verified_urls or _own_domain(profile):
            named = _pages([*profile.urls, *urls_in(profile.bio)]) | _verified(profile)
            for address in named.union(key for key in profile.links if key not in known):
                pages[address].append(at)
            for host in {_host(address) for address in named}:
                hosts[host] += [] if HUBS.fullmatch(host) else [at]
    for holders_of, is_page in ((pages, True), (hosts, False)):
        for address, holders in sorted(each for each in holders_of.items() if 1 < len(each[1]) <= MOST_HOLDERS):
            crowd = max(Counter(profiles[at].layer for at in holders).values()) - 1
            for one, other in combinations(holders, 2):
                both = (profiles[one], profiles[other])
                if is_page and all(address in _verified(profile) for profile in both):
                    yield Sign(one, other, Kind.PROOF, VERIFIED + crowd * PER_FURTHER_HOLDER, f"both own {address}")
                    continue
                is_own = all(_is_named_like(profile, address) for profile in both)
                weight = (NAMED_LIKE_BOTH if is_own else SHARED if is_page else SAME_HOST) + crowd * PER_FURTHER_HOLDER
                if weight > 0:
                    yield Sign(one, other, Kind.WEBSITE, weight, f"both link {address}")


def _own_domain(profile: Profile) -> list[str]:
    """Bluesky checks that a handle's domain is its holder's."""
    if profile.platform != "bluesky":
        return []
    return [each for each in profile.handles if "." in each and ":" not in each and not each.endswith(".bsky.social")]


def _verified(profile: Profile) -> set[str]:
    return _pages([*profile.verified_urls, *_own_domain(profile)])


def _pages(urls: Sequence[str]) -> set[str]:
    found = {address.lower() for url in urls if "." in (outlet(url) or "") and (address := page(url))}
    return {address for address in found if not HUBS.fullmatch(address)}


def _host(address: str) -> str:
    return re.split("[/?#]", address)[0]


def _is_named_like(profile: Profile, address: str) -> bool:
    """Whether a good part of the site's own name is found in the account's."""
    host = _host(address)
    own = id_of(address) or (address.removeprefix(host) if HUBS.fullmatch(host) else host.rpartition(".")[0])
    site = spelling.letters_of(own)
    names = spelling.letters_of(" ".join([*profile.handles, profile.name]))
    size = max(4, (len(site) + 1) // 2)
    return site in names if len(site) == 3 else any(site[at : at + size] in names for at in range(len(site) - size + 1))
