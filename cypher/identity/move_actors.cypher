// Only the seeds' edges move. The others are laid over the graph anew when the hop ends.
UNWIND $pairs AS pair
MATCH (actor:Actor)-[control:CONTROLS {source: 'seed'}]->(account:Account {key: pair[0]}), (kept:Account {key: pair[1]})
USING INDEX SEEK account:Account(key) USING INDEX SEEK kept:Account(key)
MERGE (actor)-[moved:CONTROLS]->(kept)
SET moved = properties(control)
