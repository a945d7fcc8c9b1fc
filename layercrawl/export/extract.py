"""Makes a network or a flat table of a cut, and counts what goes into it."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain
from typing import Literal

from layercrawl.export.nodes import ACCOUNT_COLUMNS, MESSAGE_COLUMNS, Owners, account_rows, message_rows, with_own
from layercrawl.export.sheets import Chunk, Sheet, Type, typed
from layercrawl.export.ties import EDGE_COLUMNS, Ties
from layercrawl.export.withholding import Withholding
from layercrawl.graph.paging import pieces, read_ahead
from layercrawl.graph.reader import STORED_EDGE_LOAD, Reader
from layercrawl.hashes import hasher
from layercrawl.parsing.rows import Label, Props
from layercrawl.reporting import Advance, counted

TableName = Literal["accounts", "messages"]


@dataclass(frozen=True)
class Network:
    """An edge chunk may also hold `label`, which tells parallel edges apart where `kind` cannot, and `days`."""

    nodes: Sheet
    edges: Sheet
    is_directed: bool


class Extract:
    """The counts and caveats are whole once the sheets have been read."""

    def __init__(self, reader: Reader, advance: Advance, caveats: list[str], project_id: str) -> None:
        self._reader, self.cut, self._advance, self._caveats = reader, reader.cut, advance, caveats
        self._withheld = Withholding(reader.cut, hasher(project_id, "pseudonyms"))
        self.nodes = self.edges = self.never_fetched = 0
        self._partly_read = self._shared_accounts = 0
        self._undated = Counter[str]()

    @cached_property
    def _owners(self) -> Owners:
        return Owners(self._reader)

    @cached_property
    def _shared_keys(self) -> set[str]:
        return self._reader.shared_keys()

    def table(self, name: TableName) -> Sheet:
        if name == "accounts":
            return typed(self._counted(account_rows(self._reader)), ACCOUNT_COLUMNS)
        return typed(self._counted(message_rows(self._reader, in_network=False)), MESSAGE_COLUMNS)

    def network(self, *, with_days: bool = False) -> Network:
        return Network(self.network_nodes(), self.network_edges(with_days=with_days), not self.cut.shared)

    def network_nodes(self) -> Sheet:
        columns: dict[str, Type] = ACCOUNT_COLUMNS
        if self.cut.level == "messages":
            columns = {**ACCOUNT_COLUMNS, "node_type": "string", **MESSAGE_COLUMNS}
            rows = self._accounts_and_messages()
        else:
            rows = self._owners.rows() if self.cut.level == "actors" else account_rows(self._reader)
        return typed(map(_without_fetch_times, self._counted(rows)), columns)

    def network_edges(self, *, with_days: bool = False) -> Sheet:
        owners = self._owners
        self._shared_accounts = sum(len(actors) > 1 for actors in owners.of.values())
        if self.cut.level == "messages":
            sheet = self._stored_edges()
        elif self.cut.shared:
            from layercrawl.export.sharing import shared_ties  # numpy is slow to import

            sheet = shared_ties(self._reader, owners)
        else:
            ties = Ties(self._reader, owners, with_days=with_days)
            sheet, self._undated = ties.sheet(), ties.undated
        return self._withheld.edges(replace(sheet, chunks=self._counted_edges(sheet.chunks)))

    def caveats(self) -> list[str]:
        return [*self._caveats, *self._own_caveats()]

    def _own_caveats(self) -> Iterator[str]:
        if self._undated:
            kinds = ", ".join(f"{number:,} {kind}" for kind, number in sorted(self._undated.items()))
            yield f"The time window leaves out what has no date, from these ties: {kinds}."
        if self._partly_read:
            yield f"The time window was not read in full for {counted(self._partly_read, 'fetched account')}."
        if self._shared_accounts:
            shared = counted(self._shared_accounts, "account")
            yield f"Several actors share {shared}. Each of them has such an account's ties in full."

    def _counted(self, pieces_: Iterable[list[Props]]) -> Iterator[list[Props]]:
        return self._withheld.rows(self._counting(pieces_))

    def _counting(self, pieces_: Iterable[list[Props]]) -> Iterator[list[Props]]:
        for rows in pieces_:
            self.nodes += len(rows)
            self.never_fetched += sum(row.get("state") != "fetched" and row.get("fetched") is not True for row in rows)
            if self.cut.has_window:
                self._partly_read += sum(map(self._is_partly_read, rows))
            self._advance(len(rows))
            yield rows

    def _is_partly_read(self, row: Props) -> bool:
        since, until, start, end = self.cut.since, self.cut.until, row.get("covered_from"), row.get("fetched_at")
        starts_late = row.get("truncated") and not (start and since and start <= since)
        return row.get("state") == "fetched" and bool(starts_late or (end and until and end < until))

    def _counted_edges(self, chunks: Iterable[Chunk]) -> Iterator[Chunk]:
        for chunk in chunks:
            self.edges += len(chunk["source"])
            self._advance(len(chunk["source"]))
            yield chunk

    def _accounts_and_messages(self) -> Iterator[list[Props]]:
        taken = self._shared_keys
        for rows in account_rows(self._reader):
            yield [with_own({"node_type": "account", "fetched": row["state"] == "fetched"}, row) for row in rows]
        for rows in message_rows(self._reader, in_network=True):
            yield [with_own({"node_type": "message"}, row) | {"key": _message_id(row["key"], taken)} for row in rows]

    def _stored_edges(self) -> Sheet:
        reader, taken = self._reader, self._shared_keys

        def rows(label: Label, keys: Iterable[list[str]]) -> Iterator[list[Props]]:
            for edges in read_ahead(partial(reader.edges, label), pieces(keys)):
                piece: list[Props] = []
                for source, target, kind, role, leads_to_message, at, props in edges:
                    if self.cut.has_window and at is None and role != "production":
                        self._undated[kind] += 1
                        continue
                    ends = {
                        "source": _message_id(source, taken) if label == "Message" else source,
                        "target": _message_id(target, taken) if leads_to_message else target,
                    }
                    row = with_own(ends | {"role": role, "label": None, "days": None}, props) | {"published_at": at}
                    if piece and all(piece[-1][name] == row[name] for name in ("source", "target", "kind")):
                        other = piece.pop()  # one kind in two roles, which no format could keep apart
                        row |= {"role": f"{other['role']} | {role}", "weight": other["weight"] + row["weight"]}
                    piece.append(row)
                yield piece

        messages = reader.message_keys(self.cut.keeps_network_message, STORED_EDGE_LOAD)
        both = chain(rows("Account", reader.account_keys(STORED_EDGE_LOAD)), rows("Message", messages))
        sheet = typed(both, EDGE_COLUMNS | {"role": "string", "published_at": "time"})
        return replace(sheet, columns=sheet.columns | {"weight": "double"})


def _without_fetch_times(rows: list[Props]) -> list[Props]:
    """They alone would make two runs of one crawl differ."""
    for row in rows:
        row.pop("fetched_at", None)
    return rows


def _message_id(key: str, taken: set[str]) -> str:
    return f"{key}#message" if key in taken else key
