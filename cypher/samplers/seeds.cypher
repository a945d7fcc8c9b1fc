// A layer's unfetched seeds come before anything that its sampler would pick.
// :params {layers: ['telegram'], coefficients: [11, 22, 33, 44], limit: 100}
MATCH (candidate:Account {layer: $layers[0], state: 'discovered'})
USING INDEX SEEK candidate:Account(layer, state)
WHERE candidate.seed AND candidate.rejected IS NULL
WITH candidate
ORDER BY reduce(h = 0, c IN $coefficients | (h * candidate.draw + c) % 2147483647), candidate.key
LIMIT $limit
RETURN collect([candidate.key, null]) AS picks
