// One step further from the seeds, along ties in either direction and across layers.
UNWIND $keys AS key
MATCH (account:Account {key: key})-[tie:RECEPTION|TIE]-(other:Account) USING INDEX SEEK account:Account(key)
WHERE tie.rejected IS NULL AND (other.rejected IS NULL OR other.rejected = other._topology)
RETURN collect(DISTINCT other.key) AS keys
