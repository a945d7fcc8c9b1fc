// The next nodes in the order of their keys, each with a rough measure of the work that reading it takes.
MATCH (node:<Label>) USING INDEX SEEK node:<Label>(key)
WHERE node.key > $after
WITH node ORDER BY node.key LIMIT $limit
WITH node, <Kept> AS is_kept
RETURN max(node.key) AS last, collect(CASE WHEN is_kept THEN [node.key, <Load>] END) AS nodes
