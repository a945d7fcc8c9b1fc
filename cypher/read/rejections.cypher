MATCH (node:Account|Message) WHERE node.rejected IS NOT NULL
RETURN node.layer AS layer, toLower(labels(node)[0]) AS of, node.rejected AS rule, count(*) AS count
ORDER BY layer, of, rule
