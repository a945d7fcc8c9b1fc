// With `match: {follow_actors: true}`: the unfetched accounts of actors who have a fetched one on another layer.
// :params {layers: ['telegram'], coefficients: [11, 22, 33, 44], limit: 100}
MATCH (candidate:Account {layer: $layers[0], state: 'discovered'})
USING INDEX SEEK candidate:Account(layer, state)
WHERE candidate.rejected IS NULL
MATCH (candidate)<-[:CONTROLS]-(:Actor)-[:CONTROLS]->(known)
WHERE known.state = 'fetched' AND known.rejected IS NULL AND known.layer <> candidate.layer
WITH candidate, min([known.hop, known.key]) AS parent
ORDER BY reduce(h = 0, c IN $coefficients | (h * candidate.draw + c) % 2147483647), candidate.key
LIMIT $limit
RETURN collect([candidate.key, parent[1]]) AS picks
