// -1 for a node that is absent. Ids are never stored.
UNWIND $keys AS key
OPTIONAL MATCH (node:<Label> {key: key}) USING INDEX SEEK node:<Label>(key)
RETURN collect(coalesce(id(node), -1)) AS ids
