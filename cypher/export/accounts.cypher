UNWIND $keys AS key
MATCH (node:Account {key: key}) USING INDEX SEEK node:Account(key)
RETURN collect(node {.*, <Times>, draw: null, page: null,
                     _actors: CASE WHEN $has_actors THEN [(actor:Actor)-[:CONTROLS]->(node) | actor.name] END}) AS rows
