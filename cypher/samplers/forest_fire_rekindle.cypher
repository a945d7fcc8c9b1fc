// When the fire is out: the account, of those that still have candidates, that was fetched in the latest hop.
// :params {layers: ['telegram'], from_layers: null, kinds: null, direction: 'both', layer_weights: {},
//          coefficients: [11, 22, 33, 44]}
MATCH (candidate:Account {state: 'discovered'}) USING INDEX SEEK candidate:Account(layer, state)
WHERE candidate.layer IN $layers AND candidate.rejected IS NULL
MATCH (candidate)-[tie:RECEPTION|TIE]-(parent)
WHERE parent.state = 'fetched' AND parent.rejected IS NULL AND tie.rejected IS NULL
  AND ($direction = 'both' OR ($direction = 'out') = (startNode(tie) = parent)) AND ($kinds IS NULL OR tie.kind IN $kinds)
  AND ($from_layers IS NULL OR parent.layer IN $from_layers)
WITH DISTINCT parent
ORDER BY parent.hop DESC, reduce(h = 0, c IN $coefficients | (h * parent.draw + c) % 2147483647), parent.key
LIMIT 1
RETURN collect([parent.key, null]) AS picks
