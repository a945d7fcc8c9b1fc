// Random: a simple random sample of the candidates. Only those whose turn comes are asked for a parent.
// :params {layers: ['telegram'], from_layers: null, kinds: null, direction: 'both', layer_weights: {},
//          coefficients: [11, 22, 33, 44], limit: 100}
MATCH (candidate:Account {state: 'discovered'}) USING INDEX SEEK candidate:Account(layer, state)
WHERE candidate.layer IN $layers AND candidate.rejected IS NULL
WITH candidate
ORDER BY -log((reduce(h = 0, c IN $coefficients | (h * candidate.draw + c) % 2147483647) + 0.5) / 2147483647) / coalesce($layer_weights[candidate.layer], 1), candidate.key
CALL (candidate) {
  MATCH (candidate)-[tie:RECEPTION|TIE]-(parent)
  WHERE parent.state = 'fetched' AND parent.rejected IS NULL AND tie.rejected IS NULL
    AND ($direction = 'both' OR ($direction = 'out') = (startNode(tie) = parent)) AND ($kinds IS NULL OR tie.kind IN $kinds)
    AND ($from_layers IS NULL OR parent.layer IN $from_layers)
  RETURN parent ORDER BY parent._turn LIMIT 1
}
WITH candidate, parent LIMIT $limit
RETURN collect([candidate.key, parent.key]) AS picks
