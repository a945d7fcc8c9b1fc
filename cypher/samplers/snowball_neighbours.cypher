// Snowball (Goodman 1961): each newly fetched account names so many of its neighbours at random, old ones among them.
// :params {layers: ['telegram'], from_layers: null, kinds: null, direction: 'both', layer_weights: {},
//          coefficients: [11, 22, 33, 44], heads: ['telegram:durov'], neighbours: 3}
UNWIND $heads AS head
OPTIONAL MATCH (alias:_AccountAlias {key: head}) USING INDEX SEEK alias:_AccountAlias(key)
MATCH (parent:Account {key: coalesce(alias.target, head)}) USING INDEX SEEK parent:Account(key)
WHERE parent.state = 'fetched' AND parent.rejected IS NULL AND ($from_layers IS NULL OR parent.layer IN $from_layers)
CALL (parent) {
  MATCH (parent)-[tie:RECEPTION|TIE]-(candidate:!Message)
  WHERE candidate <> parent AND candidate.layer IN $layers AND coalesce(candidate.rejected, tie.rejected) IS NULL
    AND ($direction = 'both' OR ($direction = 'out') = (startNode(tie) = parent)) AND ($kinds IS NULL OR tie.kind IN $kinds)
  WITH DISTINCT candidate
  ORDER BY -log((reduce(h = 0, c IN $coefficients | (h * ((parent.draw * 48271 + candidate.draw) % 2147483647) + c) % 2147483647) + 0.5) / 2147483647) / coalesce($layer_weights[candidate.layer], 1),
           candidate.key
  LIMIT $neighbours
  RETURN candidate
}
RETURN collect([candidate.key, parent.key, candidate.state = 'discovered']) AS named
