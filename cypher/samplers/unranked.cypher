// What has to be fetched before the neighbours of `positions` can be ranked: those accounts themselves, then each
// neighbour whose degree or follower count is needed. `around` lists all the neighbours.
// :params {layers: ['telegram'], kinds: null, direction: 'both', layer_weights: {}, positions: ['telegram:durov'], score: 'reported'}
UNWIND $positions AS key
MATCH (at:Account {key: key}) USING INDEX SEEK at:Account(key) WHERE at.rejected IS NULL
CALL (at) {
  MATCH (at)-[tie:RECEPTION|TIE]-(other:!Message)
  WHERE other <> at AND other.layer IN $layers AND coalesce(other.rejected, tie.rejected) IS NULL
    AND NOT other.state IN ['missing', 'private', 'failed']
    AND ($direction = 'both' OR ($direction = 'out') = (startNode(tie) = at)) AND ($kinds IS NULL OR tie.kind IN $kinds)
    AND at.state = 'fetched'
  WITH DISTINCT other ORDER BY other.draw, other.key
  RETURN collect(other) AS others
}
UNWIND [at] + others AS account
WITH at, account, account.state IN ['discovered', 'selected']
  AND (account = at OR $score = 'fetched' OR $score = 'reported' AND account.followers IS NULL) AS is_needed
RETURN collect(CASE WHEN is_needed THEN [account.key, CASE WHEN account <> at THEN at.key END, account.state] END) AS needed,
       collect(DISTINCT [account.key] + coalesce(account.aliases, [])) AS around
