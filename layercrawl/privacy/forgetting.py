"""`forget`: erases accounts from the archive and the graph, and says what it cannot reach."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from layercrawl.archive.ledger import Ledger
from layercrawl.errors import ConfigError, LayercrawlError, suggestion
from layercrawl.matching.decisions import key_in
from layercrawl.naming import LONGEST_ID
from layercrawl.privacy.erasing import erase
from layercrawl.privacy.redacting import Redactor
from layercrawl.reporting import counted
from layercrawl.workspace import ARCHIVE, Workspace

LARGEST_SEARCHED = 200 * 2**20
SEARCHED_AT_ONCE = 2**20  # characters
_SEALED = (".gz", ".parquet", ".xlsx", ".zip")


@dataclass(frozen=True)
class Forgetting:
    accounts: list[str]
    messages: int
    pages: int = 0  # that were rewritten
    remains: Sequence[str] = ()


def forget(
    space: Workspace, written: Sequence[str], rule: str | None, confirm: Callable[[Forgetting], bool]
) -> Forgetting | None:
    if bool(written) == bool(rule):
        raise ConfigError("Give either accounts or --rejected RULE.")
    space.take_for_crawling()
    space.check_tables()
    ledger, journal = Ledger(space.journal), space.journal
    if ledger.open_round():  # as when its layer is paused, so that the pending accounts can be changed
        journal.close_round(ledger.last_hop(), {}, traced=False)
    with space.graph_held_still():
        space.upkeep.bring_up_to_date(to_crawl=False)
        chosen = _rejected(space, rule) if rule else sorted({_key(space, each) for each in written})
        found = space.database.rows("privacy/belongings", keys=chosen)[0]
        accounts, messages = {*chosen, *found["names"]}, set(found["messages"])
        if not confirm(Forgetting(chosen, len(messages))):
            return None
        # A message's key holds its author's name, and links may have used any of those.
        messages |= {
            name + key.removeprefix(own) for own, names, keys in found["scoped"] for name in names for key in keys
        }
        redactor = Redactor(accounts, messages, space.blueprint)
        decisions = space.upkeep.actors.file
        if own := [each for each in decisions.read() if accounts.intersection(each.accounts)]:
            decisions.edit(own, [])
        space.erase_graph()  # first, so that no crash leaves a graph that has more than the archive
        with space.reporter.progress(
            "Rewriting the archive", journal.store.rows("SELECT count(*) FROM pages")[0][0]
        ) as advance:
            pages, left = erase(journal, accounts | messages, redactor, advance)
        journal.add_event("forget", ledger.last_hop(), {"accounts": len(chosen), "rule": rule})
        shutil.rmtree(space.scratch / "indexes", ignore_errors=True)
        if not journal.store.vacuum():
            raise LayercrawlError("Another command is reading the archive, so old bytes linger in it. Run this again.")
        space.read_the_archive_anew()
        space.upkeep.bring_up_to_date(to_crawl=True)
    return Forgetting(chosen, len(found["messages"]), pages, list(_remains(space, redactor, left)))


def _key(space: Workspace, written: str) -> str:
    """One that is not in the graph can be kept out of it, if it is plain who is meant."""
    try:
        return space.lookup.account(written)
    except ConfigError as error:
        if ":" not in written or "could be" in str(error):
            raise
        key = key_in(written, space.blueprint.naming, "forget")
        space.lookup.layer(key.partition(":")[0])
        space.reporter.note(f"{key} is not in the graph. It will be kept out.")
        return key


def _rejected(space: Workspace, rule: str) -> list[str]:
    by_rule = {row["rule"]: row["keys"] for row in space.database.rows("privacy/rejected")}
    if rule not in by_rule:
        raise ConfigError(f'No account is rejected by "{rule}". {suggestion(rule, by_rule)}')
    return sorted(by_rule[rule])


def _in_pieces(path: Path) -> Iterator[str]:
    with path.open(encoding="utf-8", errors="replace") as file:
        text = ""
        while more := file.read(SEARCHED_AT_ONCE):
            yield (text := text[-LONGEST_ID:] + more)  # a name may straddle two pieces


def _remains(space: Workspace, redactor: Redactor, pages: int) -> Iterator[str]:
    yield "other accounts' own messages that forward, quote or mention it" + (
        f"; a word of its names is still on {counted(pages, 'page')} of the archive" * bool(pages)
    )
    files = (path for path in sorted(space.folder.rglob("*")) if path.is_file() and space.scratch not in path.parents)
    for path in files:
        name = path.relative_to(space.folder)
        if path.name.startswith(ARCHIVE) or name.parts[0].startswith("."):
            continue
        if path.suffix.lower() in _SEALED or path.stat().st_size > LARGEST_SEARCHED:
            yield f"{name}, which was not searched"
        elif any(map(redactor.is_named_in, _in_pieces(path))):
            yield f"{name}, which names it"
    if any(redactor.is_named_in(str(entry.data["config"])) for entry in space.journal.latest("hop")):
        yield "the archive's record of earlier configs, which names it"
    yield "seed lists, source files, earlier exports, packs and backups that you keep elsewhere"
    if space.server is None:
        yield "the files and logs of your own Neo4j server, on which deletion is only logical"
