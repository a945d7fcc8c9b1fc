// Degree: the candidates with the most distinct neighbours seen so far, the heaviest ties, or the most followers.
// Seeded draws break ties. A quick upper bound orders the candidates, and only the first `looked_at` are scored in full.
// :params {layers: ['telegram'], from_layers: null, kinds: null, direction: 'both', layer_weights: {},
//          coefficients: [11, 22, 33, 44], limit: 100, score: 'observed', found_since: 0, looked_at: 400, parts: 1, part: 0}
MATCH (candidate:Account {state: 'discovered'}) USING INDEX SEEK candidate:Account(layer, state)
WHERE id(candidate) % $parts = $part // one part for each processor
  AND candidate.layer IN $layers AND candidate.rejected IS NULL AND candidate.discovered_hop >= $found_since
WITH candidate, coalesce($layer_weights[candidate.layer], 1) AS factor
WITH candidate, factor, factor * [each IN [candidate] | CASE $score
  WHEN 'observed' THEN COUNT { (each)--() }
  WHEN 'weighted' THEN round(reduce(sum = 0, weight IN [(each)-[tie:RECEPTION|TIE]-() | tie.weight] | sum + abs(weight)), 9)
  ELSE coalesce(toFloatOrNull(each.followers), -1)
END][0] AS bound
ORDER BY bound DESC LIMIT $looked_at
CALL (candidate) {
  MATCH (candidate)-[tie:RECEPTION|TIE]-(neighbour:!Message)
  WHERE neighbour <> candidate AND neighbour.rejected IS NULL AND tie.rejected IS NULL
    AND ($direction = 'both' OR ($direction = 'out') = (startNode(tie) = neighbour)) AND ($kinds IS NULL OR tie.kind IN $kinds)
    AND ($from_layers IS NULL OR neighbour.layer IN $from_layers)
  RETURN min(CASE WHEN neighbour.state = 'fetched' THEN [neighbour._turn, neighbour.key] END) AS first,
         count(DISTINCT neighbour) AS observed,
         round(sum(tie.weight), 9) AS weighted // rounded, since the order of adding changes the last digits
}
WITH candidate, first, bound, CASE $score WHEN 'observed' THEN factor * observed WHEN 'weighted' THEN factor * weighted ELSE bound END AS score,
     reduce(h = 0, c IN $coefficients | (h * candidate.draw + c) % 2147483647) AS draw
ORDER BY score DESC, draw, candidate.key
RETURN collect(CASE WHEN first IS NOT NULL THEN [candidate.key, first[1], score, draw] END)[..$limit] AS best,
       count(*) = $looked_at AS has_more, min(bound) AS lowest_bound
