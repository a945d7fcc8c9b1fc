// Links to a short link that has been expanded lead to its destination instead.
UNWIND $keys AS key
MATCH (source)-[edge:CURATION WHERE edge.kind <> 'expands_to']->(message:Message {key: key})-[:CURATION {kind: 'expands_to'}]->(target)
USING INDEX SEEK message:Message(key)
MERGE (source)-[moved:CURATION {kind: edge.kind}]->(target)
  ON CREATE SET moved = properties(edge)
  ON MATCH SET moved.page = CASE WHEN edge.page > moved.page THEN edge.page ELSE moved.page END
DELETE edge
RETURN collect(DISTINCT CASE WHEN source:Account THEN source.key END) AS accounts,
       collect(DISTINCT CASE WHEN source:Message THEN source.key END) AS messages
