UNWIND $keys AS key
OPTIONAL MATCH (node:<Label> {key: key})
WITH key WHERE node IS NULL
RETURN collect(key) AS keys
