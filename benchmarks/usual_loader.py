"""The usual way to load edges into Neo4j. Prints the seconds that it took, not counting reading the file."""

import csv
import os
import time
from pathlib import Path

from neo4j import GraphDatabase

BATCH = 10_000
STATEMENT = """
UNWIND $rows AS row
MERGE (source:Account {key: row.source})
MERGE (target:Account {key: row.target})
MERGE (source)-[edge:RECEPTION {kind: row.kind}]->(target)
SET edge.weight = row.weight
"""

with Path("edges.csv").open(encoding="utf-8", newline="") as file:
    rows = [row | {"kind": "follow", "weight": 1} for row in csv.DictReader(file)]
with GraphDatabase.driver(os.environ["URI"], auth=("neo4j", os.environ["PASSWORD"])) as driver:
    started = time.monotonic()
    for start in range(0, len(rows), BATCH):
        driver.execute_query(STATEMENT, rows=rows[start : start + BATCH], database_="neo4j")
    print(time.monotonic() - started)
