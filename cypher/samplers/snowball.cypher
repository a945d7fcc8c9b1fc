// Snowball: every candidate, those found from the earliest hop first, and among them by seeded draw.
// :params {layer: 'telegram', direction: 'both', coefficients: [11, 22, 33, 44], limit: 100}
MATCH (candidate:Account {layer: $layer, state: 'discovered'})
WHERE candidate.rejected IS NULL
MATCH (candidate)-[tie:RECEPTION|TIE]-(neighbour:Account)
WHERE tie.rejected IS NULL AND neighbour.rejected IS NULL AND neighbour <> candidate
  AND ($direction = 'both' OR ($direction = 'out') = (startNode(tie) = neighbour))
  AND neighbour.state = 'fetched'
WITH candidate, min([neighbour.hop, neighbour.key]) AS parent
ORDER BY parent[0], reduce(h = 0, c IN $coefficients | (h * candidate.draw + c) % 2147483647), candidate.key
LIMIT $limit
RETURN collect([candidate.key, parent[1]]) AS picks
