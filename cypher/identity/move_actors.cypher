UNWIND $pairs AS pair
MATCH (actor:Actor)-[control:CONTROLS]->(:Account {key: pair[0]}), (kept:Account {key: pair[1]})
MERGE (actor)-[moved:CONTROLS]->(kept)
  ON CREATE SET moved = properties(control)
