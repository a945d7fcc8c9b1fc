"""py2neo's bulk merge. Prints the seconds that it took, not counting reading the file."""

import csv
import os
import time
from pathlib import Path

from py2neo import Graph
from py2neo.bulk import merge_nodes, merge_relationships

BATCH = 10_000
KEY = ("Account", "key")

with Path("edges.csv").open(encoding="utf-8", newline="") as file:
    rows = [(row["source"], {"kind": "follow", "weight": 1}, row["target"]) for row in csv.DictReader(file)]
graph, started = Graph(os.environ["URI"], auth=("neo4j", os.environ["PASSWORD"])), time.monotonic()
nodes = [{"key": key} for key in dict.fromkeys(key for row in rows for key in row[::2])]
for start in range(0, len(nodes), BATCH):
    merge_nodes(graph.auto(), nodes[start : start + BATCH], KEY)
for start in range(0, len(rows), BATCH):
    merge_relationships(graph.auto(), rows[start : start + BATCH], ("RECEPTION", "kind"), KEY, KEY)
print(time.monotonic() - started)
