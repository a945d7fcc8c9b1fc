UNWIND $keys AS key
MATCH (node:Message {key: key}) USING INDEX SEEK node:Message(key)
RETURN collect(node {.*, <Times>, page: null,
                     _authors: [(author)-[:PRODUCTION]->(node) | author.key],
                     _targets: CASE WHEN $with_targets THEN
                       [(node)-[edge:CURATION]->(target) WHERE $rejected OR edge.rejected IS NULL | [edge.kind, target.key]]
                     END}) AS rows
