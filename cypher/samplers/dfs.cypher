// Depth-first search: one unfetched neighbour of the latest account that still has any. `heads` are the latest first.
// :params {layers: ['telegram'], from_layers: null, kinds: null, direction: 'both', layer_weights: {},
//          coefficients: [11, 22, 33, 44], heads: ['telegram:durov'], max_depth: null}
UNWIND range(0, size($heads) - 1) AS place
OPTIONAL MATCH (alias:_AccountAlias {key: $heads[place]}) USING INDEX SEEK alias:_AccountAlias(key)
MATCH (parent:Account {key: coalesce(alias.target, $heads[place])}) USING INDEX SEEK parent:Account(key)
WHERE parent.state = 'fetched' AND parent.rejected IS NULL AND ($from_layers IS NULL OR parent.layer IN $from_layers)
WITH place, parent, CASE WHEN parent.seed THEN 0 ELSE coalesce(parent._depth, parent.hop - 1) END + 1 AS depth
WHERE depth <= coalesce($max_depth, depth)
MATCH (parent)-[tie:RECEPTION|TIE]-(candidate:!Message)
WHERE candidate.state = 'discovered' AND candidate.layer IN $layers AND coalesce(candidate.rejected, tie.rejected) IS NULL
  AND ($direction = 'both' OR ($direction = 'out') = (startNode(tie) = parent)) AND ($kinds IS NULL OR tie.kind IN $kinds)
WITH candidate, parent, depth
ORDER BY place, -log((reduce(h = 0, c IN $coefficients | (h * candidate.draw + c) % 2147483647) + 0.5) / 2147483647) / coalesce($layer_weights[candidate.layer], 1), candidate.key
LIMIT 1
RETURN collect([candidate.key, parent.key, depth]) AS picks
