// Seeds, and accounts marked `include`, that are known only from an import are still to be fetched.
// :params {layers: ['telegram'], coefficients: [11, 22, 33, 44], limit: 100}
MATCH (candidate:Account {layer: $layers[0], state: 'fetched'})
USING INDEX SEEK candidate:Account(layer, state)
WHERE (candidate.seed OR candidate.include) AND candidate.source STARTS WITH 'import: ' AND candidate.rejected IS NULL
WITH candidate
ORDER BY reduce(h = 0, c IN $coefficients | (h * candidate.draw + c) % 2147483647), candidate.key
LIMIT $limit
RETURN collect([candidate.key, null]) AS picks
