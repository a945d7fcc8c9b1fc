UNWIND $rows AS row
MATCH (later:Message {key: row[0]}) USING INDEX SEEK later:Message(key)
MATCH (earlier:Message {key: row[1]}) USING INDEX SEEK earlier:Message(key)
MERGE (later)-[edge:CURATION {kind: 'copy'}]->(earlier)
  ON CREATE SET edge.weight = 1, edge.inferred = true, edge.likeness = row[2]
