"""Matches a plain table of accounts, with no project."""

import csv
import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from layercrawl import tables
from layercrawl.config.models import Mode
from layercrawl.errors import ConfigError
from layercrawl.files import replacing
from layercrawl.links.recognising import OTHER_NAMES, destination, urls_in
from layercrawl.matching.actors import Links, Place
from layercrawl.matching.matcher import match
from layercrawl.matching.profiles import PROFILE_LINK, Profile, checked_mode
from layercrawl.naming import Naming

if TYPE_CHECKING:
    import pandas as pd

# Each column, and what else it may be called.
COLUMNS = {
    "platform": ("platform", "layer"),
    "handle": ("handle", "username"),
    "display_name": ("display_name", "name"),
    "bio": ("bio", "description"),
    "url": ("url", "website"),
    "followers": ("followers",),
}
ADDED = ("actor_id", "score", "evidence")
_PLAIN_HANDLE = re.compile(r"[@+-][\w.@-]*")  # which calls nothing in a spreadsheet, and has to be found again
_NAMING = Naming({})

Row = Sequence[str]  # in the order of COLUMNS
Answer = tuple[str, float | None, str]  # in the order of ADDED


class TableMatched(NamedTuple):
    accounts: int
    linked: int
    actors: int  # with several accounts


def match_accounts(accounts: "pd.DataFrame", mode: Mode = "cautious") -> "pd.DataFrame":
    """A copy with `actor_id`, `score` and `evidence`.

    It reads `platform` and `handle`, and if they are there `display_name`, `bio`, `url` and `followers`.
    """
    places = _places([tables.column_name(str(name)) for name in accounts.columns])
    if None in places[:2]:
        raise ConfigError('The DataFrame needs the columns "platform" and "handle".')
    texts = accounts.convert_dtypes().astype("string").fillna("")
    columns = [[""] * len(texts) if at is None else texts.iloc[:, at].str.strip().tolist() for at in places]
    rows = list(zip(*columns, strict=True))
    for label, row in zip(accounts.index, rows, strict=True):
        _check(row, f"Row {label} of the DataFrame")
    answers = _answers(rows, mode)
    added: dict[str, Any] = {name: [answer[at] for answer in answers] for at, name in enumerate(ADDED)}
    return accounts.assign(**added).astype({"score": float})


def match_file(source: Path, output: Path, mode: Mode) -> TableMatched:
    if output.suffix.lower() != ".csv":
        raise ConfigError(f"{output}: the matches are written as CSV. End the name in .csv.")
    if not output.parent.is_dir():
        raise ConfigError(f"{output}: there is no folder {output.parent}. Create it first.")
    if tables.existing_file(source).resolve() == output.resolve():
        raise ConfigError(f"{output}: this is the table of accounts. Choose another name.")
    rows = list(_read(source))
    answers = _answers(rows, mode)
    with replacing(output) as file:
        writer = csv.writer(file)
        writer.writerow(["platform", "handle", *ADDED])
        writer.writerows((_inert(row[0]), _inert(row[1]), *answer) for row, answer in zip(rows, answers, strict=True))
    linked = [actor for actor, score, _ in answers if score]
    return TableMatched(len(rows), len(linked), len(set(linked)))


def _inert(text: str) -> str:
    return text if _PLAIN_HANDLE.fullmatch(text) else tables.inert(text)


def _places(columns: list[str]) -> list[int | None]:
    return [next((columns.index(name) for name in names if name in columns), None) for names in COLUMNS.values()]


def _read(path: Path) -> Iterator[Row]:
    layout = tables.header_of(path, lambda columns: None not in _places(columns)[:2])
    if layout is None:
        raise ConfigError(f'{path}: no header has the columns "platform" and "handle".')
    places = _places(layout.columns)
    for line, cells in tables.read_rows(path, layout):
        if not tables.repeats_header(cells, layout):
            row = ["" if at is None else cells[at] for at in places]
            tables.whole_id(row[1], path, line)
            if not (row[0] and row[1]):
                _check(row, f"{path}:{line}")
            yield row


def _check(row: Row, place: str) -> None:
    for name, cell in zip(("platform", "handle"), row, strict=False):
        if not cell:
            raise ConfigError(f"{place}: the {name} is empty. Fill it in, or remove the row.")


@cache
def _platform(written: str) -> str:
    name = tables.column_name(unicodedata.normalize("NFKC", written).replace(":", " ").rstrip("."))
    return OTHER_NAMES.get(name, name)


def _profile(row: Row) -> Profile:
    platform, handle, name, bio, url, followers = (
        "" if cell == "NA" and at > 1 else cell for at, cell in enumerate(row)
    )
    platform = _platform(platform)
    key = _NAMING.account(platform, handle)
    if "/" in handle:  # of an address only the account's name counts, with its capitals
        own = key.partition(":")[2]
        at = handle.lower().rfind(own)
        handle = handle[at : at + len(own)] if at >= 0 else own
    if not (url or bio or followers):
        return Profile(key, platform, (handle,), name)
    urls = [*url.replace("|", " ").split(), *urls_in(bio)]
    linked = [link for link in map(destination, urls) if link.kind == "account"]
    links = {str(_NAMING.linked(link)): PROFILE_LINK for link in linked}
    links.pop(key, None)
    count = float(followers) if re.fullmatch(r"[0-9]+(\.0)?", followers) else None
    return Profile(key, platform, (handle,), name, bio, urls, links=links, followers=count)


def _answers(rows: Sequence[Row], mode: Mode) -> list[Answer]:
    keys, profiles = [], dict[str, Profile]()
    for profile in map(_profile, rows):
        keys.append(profile.key)
        earlier = profiles.setdefault(profile.key, profile)
        if earlier is not profile:  # of an account that is listed twice, the fuller row counts
            profiles[profile.key] = max(earlier, profile, key=lambda each: (len(repr(each)), repr(each)))
    pairs = match(profiles.values(), checked_mode(mode)).links
    links, linked = Links(pairs), {key for pair in pairs for key in pair[:2]}
    answers, actors = dict[str, Answer](), 0
    for key in sorted(profiles):
        if key not in answers:
            actors += 1
            places: dict[str, Place] = (
                {key: links.best_of(key), **dict(links.reached_from([key]))} if key in linked else {}
            )
            answers[key] = (f"A{actors}", None, "")
            answers.update((each, (f"A{actors}", *place)) for each, place in places.items())
    return [answers[key] for key in keys]
