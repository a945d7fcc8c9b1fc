UNWIND $keys AS key
MATCH (node:<Label> {key: key}) USING INDEX SEEK node:<Label>(key)
RETURN collect(properties(node)) AS rows
