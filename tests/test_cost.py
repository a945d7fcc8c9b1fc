"""A hop costs what it adds."""

import re

from conftest import empty

from layercrawl.graph.database import DIALECT, Database, Transaction
from layercrawl.statements import FOLDER

FILL = """UNWIND range(1, 300) AS n
CREATE (a:Account {key: 'g:' + n})-[:PRODUCTION]->(:Message {key: 'g:' + n})-[:CURATION]->(a)-[:TIE]->(a)"""


def scanning(neo4j, statements):
    found = []
    for text, parameters in statements.items():
        plan = neo4j.explain(DIALECT + text, parameters).plan["args"]["string-representation"]
        # Bookkeeping labels are few, and whether any node exists is known at the first.
        scans = [line for line in plan.splitlines() if "Scan" in line and not re.search(r"_Project|_Claim", line)]
        if scans and "has_nodes" not in text:
            found.append(f"{text}\n{scans}")
    return found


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
    with neo4j.session() as session:
        session.run("CALL db.prepareForReplanning()").consume()
        assert scanning(neo4j, statements) == []

        # A new project's indexes were last sampled while they were empty, and then a scan seems to cost nothing.
        empty(neo4j)
        session.run("CALL db.prepareForReplanning()").consume()
        assert scanning(neo4j, statements) == []
        session.run(FILL).consume()
        session.run("CALL db.clearQueryCaches()").consume()
        assert scanning(neo4j, statements) == []


def test_every_statement_that_looks_a_key_up_insists_on_the_index():
    """Left to choose, Neo4j scans whenever its statistics lag behind a quick load."""
    files = [file for file in FOLDER.rglob("*.cypher") if file.parent.name != "explore"]
    lookups = [
        (file.name, found)
        for file in files
        for found in re.finditer(r"MATCH .*?\((\w*:[\w<>]+) \{key:.*(\nUSING.*)?", file.read_text("utf-8"))
    ]
    assert len(lookups) > 50
    assert [name for name, found in lookups if f"USING INDEX SEEK {found[1]}(key)" not in found[0]] == []
