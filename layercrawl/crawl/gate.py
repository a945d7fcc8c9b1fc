"""Judges accounts by a profile that has just arrived, so that one that fails costs no further request."""

from functools import partial

from layercrawl.connectors.base import Page
from layercrawl.graph.aliases import resolve
from layercrawl.graph.database import Database, Transaction
from layercrawl.graph.filters import verdicts
from layercrawl.naming import make_key
from layercrawl.parsing.rows import Claim, Props
from layercrawl.plugins import plugin
from layercrawl.replay.blueprint import Blueprint
from layercrawl.replay.reading import decoded
from layercrawl.statements import statement


class Gate:
    """It only reads. The graph comes to the same verdict when the page is written."""

    def __init__(self, layer: str, blueprint: Blueprint, database: Database) -> None:
        self._layer = layer
        self._blueprint = blueprint
        self._database = database

    def __call__(self, page: Page) -> list[str]:
        """Of the accounts that are to be read further, those that fail."""
        parser = self._blueprint.parser(self._layer, page.connector, is_trial=True)
        profiles = {
            record.account: profile
            for record in decoded(page)
            if page.next and record.account in page.next.accounts
            if any(profile := parser.profile(record))
        }
        is_whole = not plugin("connectors", page.connector).joins_pages  # a further table may say more
        return self._database.read(partial(self._judge, profiles=profiles, is_whole=is_whole)) if profiles else []

    def _judge(self, tx: Transaction, profiles: dict[str, tuple[Props, Claim | None]], is_whole: bool) -> list[str]:
        names = {account: self._names(account, claim) for account, (_, claim) in profiles.items()}
        aliases = resolve(tx, "Account", (name for each in names.values() for name in each))
        keys = sorted({aliases.get(name, name) for each in names.values() for name in each})
        stored = {node["key"]: node for node in tx.value(statement("identity/nodes", Label="Account"), keys=keys)}
        views = []
        for account, (props, claim) in profiles.items():
            own, *others = (stored.get(aliases.get(name, name), {}) for name in names[account])
            if own and "hop" not in own and not any(other.get("seed") for other in others):  # or it has been readmitted
                view = own | props | self._blueprint.annotations.of_account([*names[account], *own.get("aliases", [])])
                view |= {"stable_id": claim and claim.stable_id, "hop": 0 if is_whole else None}
                views.append(view | {"_id": account, "rejected": None, "_topology": None})
        changes = verdicts(tx, self._layer, self._blueprint.criteria[self._layer], "profiles", "Account", views)
        return [account for _, _, account in changes]

    def _names(self, account: str, claim: Claim | None) -> list[str]:
        claimed = (claim.id_key, claim.main, *claim.aliases) if claim else ()
        return [make_key(self._layer, account), *filter(None, claimed)]
