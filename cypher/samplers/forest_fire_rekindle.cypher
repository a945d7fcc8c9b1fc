// When the fire is out: the account, of those that still have candidates, that was fetched in the latest hop.
// :params {layer: 'telegram', direction: 'both', coefficients: [11, 22, 33, 44]}
MATCH (candidate:Account {layer: $layer, state: 'discovered'})
USING INDEX candidate:Account(layer, state)
WHERE candidate.rejected IS NULL
CALL (candidate) {
  MATCH (candidate)-[tie:RECEPTION|TIE]-(neighbour)
  WHERE neighbour.state = 'fetched' AND neighbour.rejected IS NULL AND tie.rejected IS NULL
    AND ($direction = 'both' OR ($direction = 'out') = (startNode(tie) = neighbour))
  RETURN DISTINCT neighbour
}
WITH DISTINCT neighbour
ORDER BY neighbour.hop DESC, reduce(h = 0, c IN $coefficients | (h * neighbour.draw + c) % 2147483647), neighbour.key
LIMIT 1
RETURN collect([neighbour.key, null]) AS picks
