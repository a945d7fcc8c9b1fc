MATCH (node:<Label>) WHERE node.rejected IS NOT NULL
RETURN node.layer AS layer, node.rejected AS rule, count(*) AS number, min(node.key) AS example
ORDER BY layer, rule
