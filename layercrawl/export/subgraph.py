"""A network for notebooks that were written for py2neo. It is unmaintained, so nothing else imports it."""

from py2neo import Node, Relationship, Subgraph

from layercrawl.errors import LayercrawlError
from layercrawl.export.extract import Network
from layercrawl.export.frames import attributes, edge_rows


def to_py2neo(network: Network) -> Subgraph:
    nodes, relationships = {}, []
    for chunk in network.nodes.chunks:
        for data in attributes(network.nodes, chunk):
            nodes[data["key"]] = Node(data.get("node_type", "account").title())
            nodes[data["key"]].update(data)
    if not nodes:
        raise LayercrawlError("This network has no nodes, and a py2neo Subgraph needs one.")
    for chunk in network.edges.chunks:
        # py2neo takes two relationships of one type between the same nodes for one, so the kind is the type.
        for source, target, label, data in edge_rows(network.edges, chunk):
            relationships.append(Relationship(nodes[source], label, nodes[target]))
            relationships[-1].update(data)
    return Subgraph(nodes.values(), relationships)
