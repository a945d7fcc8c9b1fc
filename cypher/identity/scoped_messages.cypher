// The messages whose keys start with these accounts'.
UNWIND $keys AS key
MATCH (account:Account {key: key})-[:PRODUCTION]->(message:Message) USING INDEX SEEK account:Account(key)
WHERE message.key STARTS WITH key + '/'
RETURN collect([key, message.key, message.members IS NOT NULL]) AS rows
