// An edge counts with the node that it leaves. Nodes that were never fetched have no hop.
MATCH (node:<Label>) WHERE id(node) / 64 % $parts = $part // neighbours on the disk stay together
RETURN '<Label>' AS label, node.layer AS layer, node.hop AS hop, node.state AS state, count(*) AS nodes,
       count(node.rejected) AS rejected,
       count(CASE WHEN node.truncated THEN 1 END) AS truncated,
       sum(COUNT { (node)-[:RECEPTION]->() } + COUNT { (node)-[:CURATION]->() }) AS edges,
       sum(CASE WHEN node.layer IN $edge_filtered
                THEN COUNT { (node)-[edge:RECEPTION|CURATION]->() WHERE edge.rejected IS NOT NULL }
                ELSE 0 END) AS rejected_edges
