"""What speaks against two accounts whose names are alike."""

import re
from collections.abc import Iterator, Sequence

from rapidfuzz.fuzz import partial_ratio

from layercrawl.matching import spelling
from layercrawl.matching.profiles import Profile
from layercrawl.matching.signs import Kind, Sign

NOT_THE_REAL_ONE, OTHER_NAME = -4.0, -3.0  # in log odds
_IN_A_BIO = (
    r"\bfan[ _-]?(account|page|seite|club|channel|kanal|site)|parod[iy]|[iu]noffi[cz]i|not (affiliated|official)"
    r"|nicht offiziell|non[ -]offici|no oficial|неофициальн|неофіційн|пароди|фан[ -]?(клуб|канал|аккаунт)"
)
_DISCLAIMER = re.compile(rf"({_IN_A_BIO})\w*", re.IGNORECASE)
_IN_A_NAME = re.compile(rf"{_IN_A_BIO}|fan(page|club|s(?![a-z]))|[\W_]fake(?![a-z])", re.IGNORECASE)


def objections(profiles: Sequence[Profile], one: int, other: int) -> Iterator[Sign]:
    first, second = profiles[one], profiles[other]
    words = _disclaimer(first), _disclaimer(second)
    if bool(words[0]) != bool(words[1]):
        key = first.key if words[0] else second.key
        yield Sign(one, other, Kind.OBJECTION, NOT_THE_REAL_ONE, f'but {key} calls itself "{max(words)}"')
    if first.name and second.name and _has_own_word(first, second) and _has_own_word(second, first):
        yield Sign(one, other, Kind.OTHER_NAME, OTHER_NAME, "but their display names differ")


def _disclaimer(profile: Profile) -> str:
    text = " ".join([*profile.handles, profile.name])
    found = _IN_A_NAME.search(text) or _DISCLAIMER.search(profile.bio)
    return found[0].strip("_ ") if found else ""


def _has_own_word(profile: Profile, other: Profile) -> bool:
    """As Anna Berg has beside Peter Berg, however either is spelled."""
    if profile.name == other.name:
        return False
    others = spelling.letters_of(" ".join([*other.handles, *spelling.of_display_name(other.name)]))
    spellings = spelling.spell(spelling.of_display_name(profile.name)).words
    return bool(spellings) and all(
        any(len(word) > 3 and partial_ratio(spelling.folded(word), others) < 75 for word in each.split())
        for each in spellings
    )
