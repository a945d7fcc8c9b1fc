// Degree: the candidates with the most distinct neighbours seen so far, or the heaviest ties. Seeded draws break ties.
// :params {layer: 'telegram', direction: 'both', coefficients: [11, 22, 33, 44], limit: 100, score: 'observed'}
MATCH (candidate:Account {layer: $layer, state: 'discovered'})
USING INDEX candidate:Account(layer, state)
WHERE candidate.rejected IS NULL
CALL (candidate) {
  MATCH (candidate)-[tie:RECEPTION|TIE]-(neighbour:Account)
  WHERE neighbour <> candidate AND neighbour.rejected IS NULL AND tie.rejected IS NULL
    AND ($direction = 'both' OR ($direction = 'out') = (startNode(tie) = neighbour))
  RETURN min(CASE WHEN neighbour.state = 'fetched' THEN [neighbour.hop, neighbour.key] END) AS parent,
         count(DISTINCT neighbour) AS observed,
         round(sum(tie.weight), 9) AS weighted // rounded, since the order of adding changes the last digits
}
WITH candidate, parent, observed, weighted WHERE parent IS NOT NULL
WITH candidate, parent
ORDER BY CASE $score WHEN 'weighted' THEN weighted ELSE observed END DESC,
         reduce(h = 0, c IN $coefficients | (h * candidate.draw + c) % 2147483647), candidate.key
LIMIT $limit
RETURN collect([candidate.key, parent[1]]) AS picks
