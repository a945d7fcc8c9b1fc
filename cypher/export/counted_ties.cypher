// Ties counted anew from the edges behind them, a row for each day. What has no date has the day ''.
UNWIND $keys AS key
MATCH (account:Account {key: key}) USING INDEX SEEK account:Account(key) WHERE <Source>
CALL (account) {
  WITH account WHERE $has_messages OR EXISTS { (account)-[:CURATION]->() }
<write/tie_parts>
  WITH other, kind, CASE WHEN at IS :: ZONED DATETIME THEN at END AS at, weight
  WHERE at IS NULL OR coalesce($since, at) <= at <= coalesce($until, at)
  RETURN other, kind, coalesce(toString(date(at)), '') AS day, sum(weight) AS weight
  UNION ALL
  MATCH (account)-[edge:RECEPTION]->(other:Account)
  WHERE <Everything> OR edge.rejected IS NULL
  WITH other, edge, CASE WHEN edge.published_at IS :: ZONED DATETIME THEN edge.published_at END AS at
  WHERE at IS NULL OR coalesce($since, at) <= at <= coalesce($until, at)
  RETURN other, edge.kind AS kind, coalesce(toString(date(at)), '') AS day, edge.weight AS weight
}
WITH key, other, kind, day, weight WHERE <Target> AND ($kinds IS NULL OR kind IN $kinds)
RETURN collect(key) AS sources, collect(other.key) AS targets, collect(kind) AS kinds, collect(weight) AS weights,
       collect(day) AS days
