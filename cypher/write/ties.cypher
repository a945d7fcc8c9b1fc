// Recomputes the TIE edges that leave these accounts. Account-to-account RECEPTION is its own tie.
UNWIND $keys AS key
MATCH (account:Account {key: key})
CALL (account) {
  MATCH (account)-[old:TIE]->() DELETE old
}
CALL (account) {
  CALL (account) {
    MATCH (account)-[:PRODUCTION]->(message:Message)-[edge:CURATION]->(target)
    WHERE message.rejected IS NULL AND edge.rejected IS NULL
    UNWIND CASE WHEN target:Account THEN [target] ELSE [(author)-[:PRODUCTION]->(target) | author] END AS other
    RETURN other, edge.kind AS kind, count(DISTINCT message) AS weight
    UNION ALL
    MATCH (account)-[edge:CURATION]->(other:Account)
    WHERE edge.rejected IS NULL
    RETURN other, edge.kind AS kind, edge.weight AS weight
    UNION ALL
    MATCH (account)-[edge:CURATION|RECEPTION]->(:Message)<-[:PRODUCTION]-(other:Account)
    WHERE edge.rejected IS NULL
    RETURN other, edge.kind AS kind, edge.weight AS weight
  }
  WITH other, kind, sum(weight) AS weight
  CREATE (account)-[:TIE {kind: kind, weight: weight}]->(other)
}
