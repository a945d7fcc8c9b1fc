// The ties that leave these accounts, as columns: the driver's cost is per record and per list, not per value.
UNWIND $keys AS key
MATCH (account:Account {key: key}) USING INDEX SEEK account:Account(key) WHERE <Source>
MATCH (account)-[edge:RECEPTION|TIE]->(other:Account)
WHERE edge.rejected IS NULL AND <Target> AND ($kinds IS NULL OR edge.kind IN $kinds)
RETURN collect(key) AS sources, collect(other.key) AS targets, collect(edge.kind) AS kinds, collect(edge.weight) AS weights
