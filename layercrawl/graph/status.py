"""Counts what the graph holds, by layer and hop."""

from collections import Counter, defaultdict
from typing import Any

from layercrawl.graph.cut import Cut
from layercrawl.graph.database import Database
from layercrawl.statements import statement


def count_by_hop(database: Database, edge_filtered: list[str]) -> defaultdict[tuple[str, int | None], Counter[str]]:
    counts: defaultdict[tuple[str, int | None], Counter[str]] = defaultdict(Counter)

    def read(part: dict[str, int]) -> list[dict[str, Any]]:
        texts = (statement("read/status", Label=label) for label in ("Account", "Message"))
        return [row for text in texts for row in database.records(text, {"edge_filtered": edge_filtered, **part})]

    for row in database.in_parts(read):
        is_account = row["label"] == "Account"
        counts[row["layer"], row["hop"]].update(
            {
                row["state"] if is_account else "messages": row["nodes"],
                "rejected_accounts" if is_account else "rejected_messages": row["rejected"],
                **{name: row[name] for name in ("truncated", "edges", "rejected_edges")},
            }
        )
    return counts


def count_fetched_messages(database: Database, cut: Cut) -> int:
    text = statement("report/messages", Kept=cut.keeps_dated_message("node"))
    return int(database.record(text, **cut.parameters)["number"])


def count_rejections(database: Database, edge_filtered: list[str]) -> list[dict[str, Any]]:
    """By layer and rule."""
    texts = {f"{label.lower()}s": statement("report/rejected", Label=label) for label in ("Account", "Message")}
    texts |= {"edges": statement("report/rejected_edges")} if edge_filtered else {}
    return database.read(
        lambda tx: [
            row | {"subject": subject} for subject, text in texts.items() for row in tx.run(text, layers=edge_filtered)
        ]
    )
