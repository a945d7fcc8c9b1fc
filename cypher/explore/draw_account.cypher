// Draw one account with its neighbours and its actor
// For Neo4j Browser.
MATCH (account:Account {key: $account})-[tie:RECEPTION|TIE|CONTROLS]-(other:Account|Actor)
WHERE coalesce(tie.rejected, other.rejected) IS NULL
RETURN account, tie, other
ORDER BY tie.weight DESC, other.key, tie.kind LIMIT 100
