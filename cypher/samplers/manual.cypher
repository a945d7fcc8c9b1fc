// Accounts that the researcher has marked `include` are fetched with the seeds, before any that a sampler would pick.
// :params {layers: ['telegram'], coefficients: [11, 22, 33, 44], limit: 100}
MATCH (candidate:Account {layer: $layers[0], state: 'discovered'})
USING INDEX SEEK candidate:Account(layer, state)
WHERE candidate.include AND candidate.seed IS NULL AND candidate.rejected IS NULL
CALL (candidate) {
  MATCH (candidate)-[tie:RECEPTION|TIE]-(neighbour)
  WHERE neighbour.state = 'fetched' AND neighbour.rejected IS NULL AND tie.rejected IS NULL
  RETURN min([neighbour.hop, neighbour.key]) AS parent
}
WITH candidate, parent
ORDER BY reduce(h = 0, c IN $coefficients | (h * candidate.draw + c) % 2147483647), candidate.key
LIMIT $limit
RETURN collect([candidate.key, parent[1]]) AS picks
