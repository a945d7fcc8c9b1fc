"""A hop costs what it adds."""

import re

from layercrawl.graph.database import DIALECT, Database, Transaction


def test_no_statement_of_a_later_hop_scans_the_graph(study, telegram, neo4j, monkeypatch):
    telegram.tangled_world(5)
    rules = {"min_followers": 5, "since": "2026-01-02", "edges": "edge.weight > 0"}
    project = study(telegram.config(["chan0", "other1", "chan2"], filter=rules, stop={"hops": 4}))
    project.hop()
    statements, run = {}, Transaction.run

    def recorded(self, text, /, **parameters):
        statements[text] = parameters
        return run(self, text, **parameters)

    def recorded_alone(self, text, parameters, records=Database.records):
        statements[text] = parameters
        return records(self, text, parameters)

    monkeypatch.setattr(Transaction, "run", recorded)
    monkeypatch.setattr(Database, "records", recorded_alone)
    project.run()
    assert len(statements) > 30
    assert any(text.startswith("// Snowball") for text in statements)
    scanning = []
    for text, parameters in statements.items():
        plan = neo4j.explain(DIALECT + text, parameters).plan["args"]["string-representation"]
        # Bookkeeping labels are few, and whether any node exists is known at the first.
        scans = [line for line in plan.splitlines() if "Scan" in line and not re.search(r"_Project|_Claim", line)]
        if scans and "has_nodes" not in text:
            scanning.append(f"{text}\n{scans}")
    assert scanning == []
