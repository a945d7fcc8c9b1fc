// Forest fire (Coscia and Rossi 2018): a fetched account burns with probability p_burn, and then passes on all of
// its neighbours, else none. `forced` is an account made to burn because the fire had gone out.
// :params {layers: ['telegram'], from_layers: null, kinds: null, direction: 'both', layer_weights: {},
//          coefficients: [11, 22, 33, 44], limit: 100, looked_at: 1000,
//          p_burn: 0.5, burn_coefficients: [55, 66, 77, 88], forced: null}
MATCH (candidate:Account {state: 'discovered'}) USING INDEX SEEK candidate:Account(layer, state)
WHERE candidate.layer IN $layers AND candidate.rejected IS NULL
WITH candidate
ORDER BY candidate.discovered_hop, reduce(h = 0, c IN $coefficients | (h * candidate.draw + c) % 2147483647), candidate.key
LIMIT $looked_at
CALL (candidate) {
  MATCH (candidate)-[tie:RECEPTION|TIE]-(parent)
  WHERE parent.state = 'fetched' AND parent.rejected IS NULL AND tie.rejected IS NULL
    AND ($direction = 'both' OR ($direction = 'out') = (startNode(tie) = parent)) AND ($kinds IS NULL OR tie.kind IN $kinds)
    AND ($from_layers IS NULL OR parent.layer IN $from_layers)
    AND (reduce(h = 0, c IN $burn_coefficients | (h * parent.draw + c) % 2147483647) < $p_burn * 2147483647
         OR $forced IS NOT NULL AND parent.key = $forced)
  RETURN parent ORDER BY parent._turn LIMIT 1
}
WITH candidate, parent LIMIT $limit
RETURN collect([candidate.key, parent.key]) AS picks
