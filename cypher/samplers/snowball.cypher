// Snowball: every candidate, those found in the earliest hop first, and among them by seeded draw.
// `_turn` is the order in which accounts were selected.
// :params {layers: ['telegram'], from_layers: null, kinds: null, direction: 'both', layer_weights: {},
//          coefficients: [11, 22, 33, 44], limit: 100, looked_at: 1000}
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
  RETURN parent ORDER BY parent._turn LIMIT 1
}
WITH candidate, parent LIMIT $limit
RETURN collect([candidate.key, parent.key]) AS picks
