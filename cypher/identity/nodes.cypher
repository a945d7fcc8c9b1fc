UNWIND $keys AS key
MATCH (node:<Label> {key: key})
RETURN collect(properties(node)) AS rows
