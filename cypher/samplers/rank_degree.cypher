// Rank degree (Voudigari et al. 2016): each seed takes the share `rho` of its unused edges that lead to the highest
// residual degrees, and at least one. `used` lists, for each account, those to which its edge has been used.
// :params {layers: ['telegram'], kinds: null, direction: 'both', layer_weights: {}, coefficients: [11, 22, 33, 44], positions: ['telegram:durov'], rho: 0.1, score: 'fetched', used: {}}
UNWIND $positions AS key
MATCH (at:Account {key: key}) USING INDEX SEEK at:Account(key) WHERE at.state = 'fetched' AND at.rejected IS NULL
CALL (at) {
  MATCH (at)-[tie:RECEPTION|TIE]-(next:!Message)
  WHERE next <> at AND next.layer IN $layers AND coalesce(next.rejected, tie.rejected) IS NULL
    AND NOT next.state IN ['missing', 'private', 'failed']
    AND ($direction = 'both' OR ($direction = 'out') = (startNode(tie) = at)) AND ($kinds IS NULL OR tie.kind IN $kinds)
    AND NOT next.key IN coalesce($used[at.key], [])
  WITH DISTINCT next
  WITH next, coalesce($used[next.key], []) AS used
  WITH next, coalesce(CASE WHEN $score = 'reported' THEN toFloatOrNull(next.followers) - size(used) END, COUNT {
    MATCH (next)-[tie:RECEPTION|TIE]-(other:!Message)
    WHERE other <> next AND other.layer IN $layers AND coalesce(other.rejected, tie.rejected) IS NULL
      AND NOT other.state IN ['missing', 'private', 'failed']
      AND ($direction = 'both' OR ($direction = 'out') = (startNode(tie) = next)) AND ($kinds IS NULL OR tie.kind IN $kinds)
      AND NOT other.key IN used
    RETURN DISTINCT other
  }) AS residual
  ORDER BY residual * coalesce($layer_weights[next.layer], 1) DESC, reduce(h = 0, c IN $coefficients | (h * next.draw + c) % 2147483647), next.key
  RETURN collect(next.key) AS ranked
}
UNWIND ranked[..CASE WHEN $rho * size(ranked) < 1 THEN 1 ELSE toInteger(round($rho * size(ranked), 9)) END] AS target
RETURN collect([at.key, target]) AS moves
