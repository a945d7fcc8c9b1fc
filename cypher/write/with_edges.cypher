UNWIND $keys AS key
MATCH (node:<Source> {key: key})
WHERE EXISTS { (node)-[:<ROLE>]->() }
RETURN collect(key) AS keys
