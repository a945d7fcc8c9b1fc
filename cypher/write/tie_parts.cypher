  CALL (account) {
    MATCH (account)-[:PRODUCTION]->(message:Message)-[edge:CURATION]->(target)
    WHERE <Everything> OR message.rejected IS NULL AND edge.rejected IS NULL
    UNWIND CASE WHEN target:Account THEN [target] ELSE [(author)-[:PRODUCTION]->(target) | author] END AS other
    RETURN other, edge.kind AS kind, CASE WHEN <Dated> THEN message.published_at END AS at, count(DISTINCT message) AS weight
    UNION ALL
    MATCH (account)-[edge:CURATION]->(other:Account)
    WHERE <Everything> OR edge.rejected IS NULL
    RETURN other, edge.kind AS kind, CASE WHEN <Dated> THEN edge.published_at END AS at, edge.weight AS weight
    UNION ALL
    MATCH (account)-[edge:CURATION|RECEPTION]->(:Message)<-[:PRODUCTION]-(other:Account)
    WHERE <Everything> OR edge.rejected IS NULL
    RETURN other, edge.kind AS kind, CASE WHEN <Dated> THEN edge.published_at END AS at, edge.weight AS weight
  }
