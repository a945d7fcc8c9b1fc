"""Counts what the graph holds, by layer and hop."""

from collections import Counter, defaultdict
from typing import Any

from layercrawl.graph.cut import Cut
from layercrawl.graph.database import Database
from layercrawl.statements import statement


def count_by_hop(database: Database, edge_filtered: list[str]) -> defaultdict[tuple[str, int | None], Counter[str]]:
    counts: defaultdict[tuple[str, int | None], Counter[str]] = defaultdict(Counter)
    accounts, messages = database.read(
        lambda tx: [
            tx.run(statement("read/status", Label=label), edge_filtered=edge_filtered)
            for label in ("Account", "Message")
        ]
    )
    for subject, rows in (("accounts", accounts), ("messages", messages)):
        for row in rows:
            counts[row["layer"], row["hop"]].update(
                {
                    row["state"] if subject == "accounts" else "messages": row["nodes"],
                    f"rejected_{subject}": row["rejected"],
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
