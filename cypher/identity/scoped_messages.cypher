// The messages whose keys start with these accounts'.
UNWIND $keys AS key
MATCH (:Account {key: key})-[:PRODUCTION]->(message:Message)
WHERE message.key STARTS WITH key + '/'
RETURN collect([key, message.key, message.members IS NOT NULL]) AS rows
