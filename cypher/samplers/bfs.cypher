// Breadth-first search: the unfetched neighbours of `heads`, in the order of a first-in, first-out queue.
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
WITH candidate, min([place, depth, parent.key]) AS first
ORDER BY first[0], reduce(h = 0, c IN $coefficients | (h * candidate.draw + c) % 2147483647), candidate.key
RETURN collect([candidate.key, first[2], first[1], first[0]]) AS queue
