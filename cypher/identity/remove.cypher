// The key goes first: if it was set in this transaction, the index would go on finding the deleted node.
UNWIND $keys AS key
MATCH (node:<Label> {key: key}) USING INDEX SEEK node:<Label>(key)
REMOVE node.key
DETACH DELETE node
