// Random: a simple random sample of the candidates.
// :params {layer: 'telegram', direction: 'both', coefficients: [11, 22, 33, 44], limit: 100}
MATCH (candidate:Account {layer: $layer, state: 'discovered'})
USING INDEX candidate:Account(layer, state)
WHERE candidate.rejected IS NULL
CALL (candidate) {
  MATCH (candidate)-[tie:RECEPTION|TIE]-(neighbour)
  WHERE neighbour.state = 'fetched' AND neighbour.rejected IS NULL AND tie.rejected IS NULL
    AND ($direction = 'both' OR ($direction = 'out') = (startNode(tie) = neighbour))
  RETURN min([neighbour.hop, neighbour.key]) AS parent
}
WITH candidate, parent WHERE parent IS NOT NULL
WITH candidate, parent
ORDER BY reduce(h = 0, c IN $coefficients | (h * candidate.draw + c) % 2147483647), candidate.key
LIMIT $limit
RETURN collect([candidate.key, parent[1]]) AS picks
