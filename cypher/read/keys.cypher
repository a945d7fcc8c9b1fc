// The next keys of one layer. ";" is the character after ":".
MATCH (node:<Label>) USING INDEX SEEK node:<Label>(key)
WHERE node.key > $after AND node.key < $layer + ';'
WITH node.key AS key ORDER BY key LIMIT $limit
RETURN collect(key) AS keys
