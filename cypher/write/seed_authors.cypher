// A message among the seeds stands for its author, once that is known.
UNWIND $keys AS key
MATCH (account:Account)-[:PRODUCTION]->(message:Message {key: key, seed: true}) USING INDEX SEEK message:Message(key)
SET account.seed = true
RETURN collect([account.key, coalesce(message._actors, [])]) AS rows
