UNWIND $keys AS key
MATCH (node:<Label> {key: key})
DETACH DELETE node
