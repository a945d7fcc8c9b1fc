// Only the seeds' edges move. The others are laid over the graph anew when the hop ends.
UNWIND $pairs AS pair
MATCH (actor:Actor)-[control:CONTROLS {source: 'seed'}]->(:Account {key: pair[0]}), (kept:Account {key: pair[1]})
MERGE (actor)-[moved:CONTROLS]->(kept)
SET moved = properties(control)
