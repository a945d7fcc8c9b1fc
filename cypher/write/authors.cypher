UNWIND $keys AS key
MATCH (author:Account)-[:PRODUCTION]->(message:Message {key: key}) USING INDEX SEEK message:Message(key)
RETURN collect(DISTINCT author.key) AS keys
