// -1 for a node that is absent. Ids are never stored.
UNWIND $keys AS key
OPTIONAL MATCH (node:<Label> {key: key})
RETURN collect(coalesce(id(node), -1)) AS ids
