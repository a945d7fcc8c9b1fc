// Seeds are journalled as a whole list, so each list replaces the one before. What a search has found stays.
CALL () {
  MATCH (actor:Actor)-[control:CONTROLS {source: 'seed'}]->() DELETE control
}
CALL () {
  MATCH (actor:Actor {seed: true}) REMOVE actor.seed
  WITH actor WHERE NOT EXISTS { (actor)--() } DELETE actor
}
CALL () {
  MATCH (node:Account|Message {seed: true}) WHERE node.found_by IS NULL REMOVE node.seed, node._actors
  WITH node, node.key AS key, node:Account AS is_account
  CALL (node) {
    WITH node WHERE coalesce(node.state, 'discovered') = 'discovered' AND NOT node.key IN $kept
      AND NOT EXISTS { (node)-[:!CONTROLS]-() }
    DETACH DELETE node
  }
  RETURN collect(CASE WHEN is_account THEN key END) AS keys
}
RETURN keys
