"""The usual way from Neo4j to Gephi: a record for each node and edge, into networkx, and `write_graphml`."""

import os

import neo4j
import networkx as nx

NODES = "MATCH (a:Account) RETURN properties(a)"
EDGES = "MATCH (a:Account)-[t:RECEPTION|TIE]->(b:Account) RETURN a.key, b.key, t.kind, t.weight"

graph = nx.MultiDiGraph()
with neo4j.GraphDatabase.driver(os.environ["URI"], auth=("neo4j", os.environ["PASSWORD"])) as driver:
    with driver.session() as session:
        for (node,) in session.run(NODES):
            scalars = {name: each if isinstance(each, int | float) else str(each) for name, each in node.items()}
            graph.add_node(node["key"], **scalars)
        for source, target, kind, weight in session.run(EDGES):
            graph.add_edge(source, target, kind=kind, weight=weight)
    nx.write_graphml(graph, "usual.graphml")
