// When the fire is out: the account, of those that still have candidates, that was fetched in the latest hop.
// :params {layer: 'telegram', direction: 'both', coefficients: [11, 22, 33, 44]}
MATCH (candidate:Account {layer: $layer, state: 'discovered'})
WHERE candidate.rejected IS NULL
MATCH (candidate)-[tie:RECEPTION|TIE]-(neighbour:Account)
WHERE tie.rejected IS NULL AND neighbour.rejected IS NULL AND neighbour <> candidate
  AND ($direction = 'both' OR ($direction = 'out') = (startNode(tie) = neighbour))
  AND neighbour.state = 'fetched'
WITH DISTINCT neighbour
ORDER BY neighbour.hop DESC, reduce(h = 0, c IN $coefficients | (h * neighbour.draw + c) % 2147483647), neighbour.key
LIMIT 1
RETURN collect([neighbour.key, null]) AS picks
