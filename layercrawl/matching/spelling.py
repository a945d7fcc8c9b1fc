"""Brings handles and display names into Latin letters, so that Müller and Mueller, or Медуза and Meduza, meet."""

import re
import unicodedata
from typing import NamedTuple
from urllib.parse import unquote

import regex
from anyascii import anyascii

# What a platform made up says nothing about who is behind it.
_OPAQUE = re.compile(r"UC[\w-]{22}|did:.*|(profile\.php\?)?id[:=]\d+|[\d_-]+")
_NO_PART_OF_THE_NAME = re.compile(r"(?<=.)@.*|\.bsky\.social$|-(?=[a-f]*\d)[\da-f]{7,9}$|\d{7,}")
_PICTURES = regex.compile(r"[^\p{L}\p{N}\p{M}]+")
_AFTER_THE_NAME = re.compile(r"(?<=\w{2})(?: [|•·–—/-] | ?[|•(\[#]).*")
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z][A-Za-z])|(?<=[a-z]{3})(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")  # not MdB
_NO_LETTERS = re.compile(r"[^a-z\n]+")
_NO_DIGITS = re.compile(r"[^0-9\n]+")
_UMLAUT = re.compile(r"(?<=[aou])e")
_CYRILLIC = re.compile("[а-я]", re.IGNORECASE)
# Where the usual ways to write Cyrillic differ from anyascii's: in chats, in German, and in Ukrainian passports.
_TRANSCRIPTIONS = [
    str.maketrans(dict(pair.split("=") for pair in pairs.split()))
    for pairs in (
        "х=h ц=c й=i ё=yo щ=sch ы=y",
        "в=w ж=sch з=s й=j х=ch ц=z ч=tsch ш=sch щ=schtsch ю=ju я=ja ё=jo",
        "г=h и=y й=i ї=i є=ie ю=iu я=ia",
    )
]


class Spelled(NamedTuple):
    words: list[str]  # for each name, its words in lower case, with spaces between
    digits: list[str]


def of_handle(handle: str) -> list[str]:
    text = unquote(handle).strip().removeprefix("@")
    return [] if _OPAQUE.fullmatch(text) else _in_latin(_NO_PART_OF_THE_NAME.sub("", text))


def of_display_name(name: str) -> list[str]:
    return _in_latin(_AFTER_THE_NAME.sub("", " ".join(name.split())))


def _in_latin(text: str) -> list[str]:
    spellings = [text]
    if not text.isascii():  # anyascii would spell out the names of emoji
        text = _PICTURES.sub(" ", unicodedata.normalize("NFKC", text).replace("’", ""))
        others = (text.lower().translate(each) for each in _TRANSCRIPTIONS if _CYRILLIC.search(text))
        spellings = list({each.lower(): each for each in map(anyascii, (*others, text))}.values())
    return [each.replace("'", "").replace("\n", " ") for each in spellings if each.lower() != each.upper()]


def spell(names: list[str]) -> Spelled:
    """All at once, as lines of one text, which is many times as quick."""
    whole = "".join(f"{name}\n" for name in names)
    words = _NO_LETTERS.sub(" ", _WORD_BREAK.sub(" ", whole).lower())
    return Spelled(*(text.split("\n")[:-1] for text in (words, _NO_DIGITS.sub("", whole))))


def folded(word: str) -> str:
    return _UMLAUT.sub("", word) if len(word) > 3 else word


def letters_of(text: str) -> str:
    return _UMLAUT.sub("", _NO_LETTERS.sub("", anyascii(text).lower()))
