// Forest fire (Coscia and Rossi 2018): a fetched account burns with probability p_burn, and then passes on all of
// its neighbours, else none. `forced` is an account made to burn because the fire had gone out.
// :params {layer: 'telegram', direction: 'both', coefficients: [11, 22, 33, 44], limit: 100, p_burn: 0.5,
//          burn_coefficients: [55, 66, 77, 88], forced: null}
MATCH (candidate:Account {layer: $layer, state: 'discovered'})
USING INDEX candidate:Account(layer, state)
WHERE candidate.rejected IS NULL
CALL (candidate) {
  MATCH (candidate)-[tie:RECEPTION|TIE]-(neighbour)
  WHERE neighbour.state = 'fetched' AND neighbour.rejected IS NULL AND tie.rejected IS NULL
    AND ($direction = 'both' OR ($direction = 'out') = (startNode(tie) = neighbour))
    AND (neighbour.key = $forced
         OR reduce(h = 0, c IN $burn_coefficients | (h * neighbour.draw + c) % 2147483647) < $p_burn * 2147483647)
  RETURN min([neighbour.hop, neighbour.key]) AS parent
}
WITH candidate, parent WHERE parent IS NOT NULL
WITH candidate, parent
ORDER BY parent[0], reduce(h = 0, c IN $coefficients | (h * candidate.draw + c) % 2147483647), candidate.key
LIMIT $limit
RETURN collect([candidate.key, parent[1]]) AS picks
