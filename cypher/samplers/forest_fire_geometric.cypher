// Forest fire (Leskovec and Faloutsos 2006): the unburnt neighbours of each burning account, in a seeded order.
// A head is [key, how many to list]. The driver gives each its geometric number of those that no earlier one took.
// :params {layers: ['telegram'], from_layers: null, kinds: null, direction: 'both', layer_weights: {},
//          coefficients: [11, 22, 33, 44], heads: [['telegram:durov', 3]]}
UNWIND $heads AS head
OPTIONAL MATCH (alias:_AccountAlias {key: head[0]}) USING INDEX SEEK alias:_AccountAlias(key)
MATCH (parent:Account {key: coalesce(alias.target, head[0])}) USING INDEX SEEK parent:Account(key)
WHERE parent.state = 'fetched' AND parent.rejected IS NULL AND ($from_layers IS NULL OR parent.layer IN $from_layers)
CALL (parent) {
  MATCH (parent)-[tie:RECEPTION|TIE]-(candidate:!Message)
  WHERE candidate.state = 'discovered' AND candidate.layer IN $layers AND coalesce(candidate.rejected, tie.rejected) IS NULL
    AND ($direction = 'both' OR ($direction = 'out') = (startNode(tie) = parent)) AND ($kinds IS NULL OR tie.kind IN $kinds)
  WITH DISTINCT candidate
  ORDER BY -log((reduce(h = 0, c IN $coefficients | (h * ((parent.draw * 48271 + candidate.draw) % 2147483647) + c) % 2147483647) + 0.5) / 2147483647) / coalesce($layer_weights[candidate.layer], 1),
           candidate.key
  RETURN collect(candidate.key) AS unburnt
}
RETURN collect([head[0], parent.key, unburnt[..head[1]]]) AS lists
