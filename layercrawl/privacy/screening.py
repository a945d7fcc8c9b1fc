"""Takes forgotten accounts out of a new page before it is archived, also where they have a new name."""

from msgspec.structs import replace

from layercrawl.connectors.base import IMPORT, SEARCH, Outcome, Page
from layercrawl.parsing.rows import AUTHORSHIP
from layercrawl.privacy.redacting import Redactor
from layercrawl.replay.blueprint import Blueprint
from layercrawl.replay.reading import decoded

WITHHELD = Outcome("private", "it is not to be collected")


def screened(layer: str, blueprint: Blueprint, page: Page) -> Page:
    accounts, messages = _forgotten_on(layer, blueprint, page)
    if not (accounts or messages):
        return page
    redactor = Redactor(accounts, messages, blueprint)
    redacted = redactor.redacted(layer, page) or page
    if page.task.part in (IMPORT, SEARCH):
        return replace(redacted, task=page.task)
    # They were selected under these names, which other accounts' links gave, and so need an outcome under them.
    theirs = [name for name in page.task.accounts if redactor.is_its(layer, name)]
    following = page.next
    if following and theirs:
        others = [name for name in following.accounts if name not in theirs]
        cursor = None if redactor.is_named_in(repr(following.cursor)) else following.cursor
        following = replace(following, accounts=others, cursor=cursor) if others else None
    return replace(redacted, task=page.task, outcomes=page.outcomes | dict.fromkeys(theirs, WITHHELD), next=following)


def _forgotten_on(layer: str, blueprint: Blueprint, page: Page) -> tuple[set[str], set[str]]:
    """The keys that the page has for such accounts, and for their messages. The archive keeps only hashes of keys."""
    forgotten, accounts, messages = blueprint.forgotten, set[str](), set[str]()
    authored: set[tuple[str, str]] = set()
    for batch in filter(None, (blueprint.tried(layer, page.connector, record) for record in decoded(page))):
        named = {*batch.accounts, *batch.hearsay}
        for shape, edges in batch.edges.items():
            named.update(edge[at] for at, label in enumerate(shape[::2]) if label == "Account" for edge in edges)
        accounts.update(key for key in named if key in forgotten)
        for key, claim in batch.claims.items():
            if any(each in forgotten for each in (key, claim.id_key, claim.main)):
                accounts.update(filter(None, (key, claim.id_key, claim.main, *claim.aliases)))
        messages.update(key for key in batch.messages if key in forgotten)
        authored.update(edge[:2] for edge in batch.edges.get(AUTHORSHIP, ()))
    return accounts, messages | {message for author, message in authored if author in accounts}
