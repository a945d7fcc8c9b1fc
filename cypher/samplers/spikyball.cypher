// Spikyball (Ricaud, Aspert and Miz 2020): draws edges from the last level, `heads`, to accounts in no level yet. An edge's
// mass is S^a * w^b * T^g, with S the weight that leaves its source and T that which reaches its target, times each
// property in `source`, `edge` and `target` to its power. It draws `edges` of them, or else a `share`.
// :params {layers: ['telegram'], from_layers: null, kinds: null, direction: 'both', layer_weights: {},
//          coefficients: [11, 22, 33, 44], heads: ['telegram:durov'], a: 0, b: 1, g: 2, edges: null, share: 0.2, source: {}, edge: {}, target: {}}
UNWIND $heads AS head
OPTIONAL MATCH (alias:_AccountAlias {key: head}) USING INDEX SEEK alias:_AccountAlias(key)
MATCH (parent:Account {key: coalesce(alias.target, head)}) USING INDEX SEEK parent:Account(key)
WHERE parent.state = 'fetched' AND parent.rejected IS NULL AND ($from_layers IS NULL OR parent.layer IN $from_layers)
WITH DISTINCT parent
CALL (parent) {
  MATCH (parent)-[tie:RECEPTION|TIE]-(candidate:!Message)
  WHERE candidate.state = 'discovered' AND candidate.layer IN $layers AND coalesce(candidate.rejected, tie.rejected) IS NULL
    AND ($direction = 'both' OR ($direction = 'out') = (startNode(tie) = parent)) AND ($kinds IS NULL OR tie.kind IN $kinds)
  WITH candidate, round(sum(tie.weight), 9) AS w WHERE w > 0
  RETURN collect([candidate, w]) AS leaving, round(sum(w), 9) AS s
}
UNWIND leaving AS pair
WITH pair[0] AS candidate, collect([parent, s ^ $a * pair[1] ^ $b]) AS arriving, round(sum(pair[1]), 9) AS t
UNWIND arriving AS pair
WITH candidate, pair[0] AS parent, pair[1] * t ^ $g * coalesce($layer_weights[candidate.layer], 1) AS mass
WITH candidate, parent, reduce(product = mass, factor IN
  [name IN keys($source) | [toFloatOrNull(parent[name]), $source[name]]] +
  [name IN keys($target) | [toFloatOrNull(candidate[name]), $target[name]]] +
  // An edge's property is summed over the pair's edges and the messages behind their tie.
  [name IN keys($edge) | [reduce(total = null, value IN COLLECT {
    MATCH (parent)-[:PRODUCTION*0..1]->(origin)-[link:RECEPTION|CURATION]-(end)<-[:PRODUCTION*0..1]-(candidate)
    WHERE coalesce(link.rejected, origin.rejected) IS NULL AND ($kinds IS NULL OR link.kind IN $kinds)
      AND ($direction = 'both' OR ($direction = 'out') = (startNode(link) = origin))
    WITH toFloatOrNull(coalesce(link[name], CASE WHEN startNode(link):Message THEN startNode(link)[name] END)) AS value
    WHERE value IS NOT NULL RETURN value ORDER BY value
  } | coalesce(total, 0) + value), $edge[name]]]
  | product * CASE WHEN factor[0] IS NULL THEN 1 WHEN factor[0] > 0 THEN factor[0] ^ factor[1] ELSE 0 END) AS mass
WHERE mass > 0
WITH candidate, parent
ORDER BY -log((reduce(h = 0, c IN $coefficients | (h * ((parent.draw * 48271 + candidate.draw) % 2147483647) + c) % 2147483647) + 0.5) / 2147483647) / mass,
         candidate.draw, parent.draw
WITH collect([candidate, parent]) AS drawn
WITH drawn, toInteger(round($share * size(drawn))) AS part
RETURN [pair IN drawn[..coalesce($edges, CASE WHEN part < 2 THEN 10 ELSE part END)] | [pair[0].key, pair[1].key]] AS picks
