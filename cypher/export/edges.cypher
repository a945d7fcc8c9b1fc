// The stored edges that leave these nodes. An edge's time is its message's; only one from an account can have its own.
UNWIND $keys AS key
MATCH (source:<Label> {key: key})-[edge:PRODUCTION|RECEPTION|CURATION]->(target) USING INDEX SEEK source:<Label>(key)
WHERE ($rejected OR edge.rejected IS NULL) AND ($kinds IS NULL OR edge.kind IN $kinds)
  AND CASE WHEN target:Account THEN <Account> ELSE <Message> END
WITH key, edge, target,
     CASE WHEN edge:PRODUCTION THEN target.published_at WHEN source:Message THEN source.published_at
          ELSE edge.published_at END AS at
WITH key, edge, target, CASE WHEN at IS :: ZONED DATETIME THEN at END AS at
WHERE at IS NULL OR edge:PRODUCTION OR coalesce($since, at) <= at <= coalesce($until, at)
RETURN collect([key, target.key, edge.kind, toLower(type(edge)), target:Message, toString(at), edge {.*, page: null}]) AS rows
