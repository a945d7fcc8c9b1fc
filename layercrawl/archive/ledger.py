"""What the journal adds up to: progress, spending and outcomes."""

from collections.abc import Iterator
from datetime import date, datetime
from typing import NamedTuple

from layercrawl.archive.journal import PAGES, Journal, Spent, read_outcomes
from layercrawl.connectors.base import IMPORT, Outcome, Task

_TASKS_PAGES = f"tasks JOIN pages ON position BETWEEN tasks.id * {PAGES} AND (tasks.id + 1) * {PAGES} - 1"


class Used(NamedTuple):
    hops: int
    accounts: int
    requests: int
    time: float


class Share(NamedTuple):
    """One layer's part in one hop."""

    sampled: int  # accounts
    is_sampling: bool  # false if it fetched seeds or hand-picked accounts, resumed deferred ones or was deferred itself


class Ledger:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._rows = journal.store.rows
        self._shares: tuple[int, int, dict[str, Share]] = (0, 0, {})

    def last_hop(self) -> int:
        entry = self._journal.last("hop")
        return entry.hop if entry else 0

    def last_fetch(self) -> datetime | None:
        query = "SELECT max(fetched_at) FROM (SELECT fetched_at FROM pages ORDER BY position DESC LIMIT 100)"
        return datetime.fromisoformat(at) if (at := self._rows(query)[0][0]) else None

    def span(self) -> tuple[date, date] | None:
        """The first and the last day of crawling, in UTC."""
        first, last = self._rows("SELECT min(at), max(at) FROM entries WHERE type IN ('hop', 'round_end')")[0]
        return first and (datetime.fromisoformat(first).date(), datetime.fromisoformat(last).date())

    def open_hop(self) -> int | None:
        entry = self._journal.last()
        return entry.hop if entry and entry.type not in ("seeds", "hop_end", "copies") else None

    def open_layers(self) -> set[str]:
        """The layers that an unfinished hop may still need."""
        if (hop := self.open_hop()) is None:
            return set()
        return {*self.shares(hop), *next(self._journal.latest("hop")).data.get("scope", {}).get("layers", ())}

    def open_round(self) -> int | None:
        entry, round_ = self._journal.last(), self._journal.last("round")
        return round_.id if round_ and entry and entry.type == "task" else None

    def used(self, layer: str | None) -> Used:
        """By one layer, or by all. A hop that only resumed deferred accounts does not count."""
        selected = "SELECT count(DISTINCT hop), total(accounts) FROM selected WHERE layer = coalesce(?, layer)"
        hops, accounts = self._rows(selected, layer)[0]
        requests = self._rows("SELECT total(requests) FROM spending WHERE layer = coalesce(?, layer)", layer)[0][0]
        seconds = self._rows("SELECT total(seconds) FROM spending WHERE layer = ?", layer or "")[0][0]
        return Used(hops, int(accounts), int(requests), seconds)

    def spending(self) -> list[Spent]:
        return [Spent(*row) for row in self._rows("SELECT * FROM spending WHERE layer <> '' ORDER BY hop, layer")]

    def shares(self, hop: int) -> dict[str, Share]:
        """In the order in which the layers joined."""
        query = """SELECT layer, sum(size),
                          min(coalesce(sampler, 'seeds') NOT IN ('seeds', 'manual', 'refresh') AND state = 'done')
                              FILTER (WHERE size > 0), max(id)
                   FROM tasks WHERE hop = ? AND id > ? GROUP BY layer ORDER BY min(id)"""
        # A walk asks after each of its many rounds, and the tasks of a closed round no longer change.
        seen_hop, seen, shares = self._shares
        seen, shares = (seen, dict(shares)) if seen_hop == hop else (0, {})
        for layer, size, is_sampling, last in self._rows(query, hop, seen):
            earlier = shares.get(layer, Share(0, False))
            both = [each for each, has in ((earlier.is_sampling, earlier.sampled), (is_sampling, size)) if has]
            shares[layer], seen = Share(earlier.sampled + size, bool(both) and all(both)), max(seen, last)
        if not self._rows("SELECT 1 FROM tasks WHERE state = 'open' LIMIT 1"):
            self._shares = hop, seen, shares
        return shares

    def quota_used(self, quota: str, day: str) -> int:
        return int(self._rows("SELECT total(requests) FROM quotas WHERE quota = ? AND day = ?", quota, day)[0][0])

    def paused_in(self, hop: int) -> set[str]:
        query = """SELECT key FROM entries INDEXED BY pauses, json_each(data, '$.paused')
                   WHERE entries.type = 'round_end' AND instr(data, '"paused":{"')
                   AND entries.id > (SELECT min(id) FROM tasks WHERE hop = ?)"""
        return {layer for (layer,) in self._rows(query, hop)}

    def traces_only(self, round_id: int) -> bool:
        return not self._rows("SELECT total(size) FROM tasks WHERE round = ?", round_id)[0][0]

    def layers_in(self, round_id: int) -> list[str]:
        return [
            row[0]
            for row in self._rows("SELECT layer FROM tasks WHERE round = ? GROUP BY layer ORDER BY min(id)", round_id)
        ]

    def accounts_after(self, position: int) -> int:
        imported = f"""SELECT count(*) FROM {_TASKS_PAGES}, json_each(outcomes)
                       WHERE tasks.id >= ?1 AND size = 0 AND json_extract(request, '$.part') = '{IMPORT}'"""
        query = f"SELECT total(size) + ({imported}) FROM tasks WHERE id >= ?1"
        return int(self._rows(query, (position + 1) // PAGES)[0][0])

    def pending(self) -> dict[str, int]:
        """Accounts that are selected and have no outcome yet, by layer."""
        query = "SELECT layer, sum(size - finished) FROM tasks WHERE state IN ('open', 'deferred') GROUP BY layer"
        return {layer: number for layer, number in self._rows(query) if number}

    def crawled_layers(self) -> list[str]:
        return [row[0] for row in self._rows("SELECT DISTINCT layer FROM tasks WHERE pages > 0")]

    def selected_by(self, slot: str, hop: int) -> int:
        return int(self._rows("SELECT total(accounts) FROM selected WHERE hop = ? AND slot = ?", hop, slot)[0][0])

    def outcomes(self, hop: int, layer: str, part: str | None = None) -> Iterator[tuple[str, Outcome]]:
        """Of accounts; or of the messages that were traced, or the queries that were searched."""
        query = f"""SELECT outcomes FROM {_TASKS_PAGES}
                    WHERE hop = ? AND layer = ? AND iif(size, NULL, json_extract(request, '$.part')) IS ?
                    AND outcomes <> '{{}}' ORDER BY position"""
        for (text,) in self._rows(query, hop, layer, part):
            yield from read_outcomes(text).items()

    def opted_out(self, hop: int, layer: str) -> int:
        query = f"""SELECT count(DISTINCT value) FROM {_TASKS_PAGES}, json_each(scope, '$.left_out')
                    WHERE hop = ? AND layer = ?"""
        return int(self._rows(query, hop, layer)[0][0])

    def searches(self, layer: str) -> dict[str, Task | None]:
        """By query, where its search has stopped, unless it is finished."""
        query = """SELECT id, json_extract(data, '$.search') AS search FROM tasks JOIN entries USING (id)
                   WHERE layer = ? AND size = 0 AND search NOTNULL ORDER BY id"""
        return {search: self._journal.task(task).next for task, search in self._rows(query, layer)}

    def imported_pages(self, layer: str) -> set[str]:
        query = f"SELECT json_extract(scope, '$.digest') FROM {_TASKS_PAGES} WHERE layer = ? AND size = 0"
        return {digest for (digest,) in self._rows(query, layer)}

    def passed_on(self, hop: int, layer: str) -> int:
        query = f"SELECT count(*) FROM {_TASKS_PAGES}, json_each(passed_on) WHERE hop = ? AND layer = ?"
        return int(self._rows(query, hop, layer)[0][0])

    def lately_fetched(self, layer: str) -> list[str]:
        query = """SELECT outcomes FROM pages JOIN tasks ON task = id
                   WHERE layer = ? AND size > 0 AND instr(outcomes, '"state":"fetched"')
                   ORDER BY position DESC LIMIT 2"""
        outcomes = (item for (text,) in reversed(self._rows(query, layer)) for item in read_outcomes(text).items())
        return [account for account, outcome in outcomes if outcome.state == "fetched"][-2:]
