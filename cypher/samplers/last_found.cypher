// The latest hop that found an account which is still unfetched.
// :params {layers: ['telegram']}
MATCH (candidate:Account {state: 'discovered'}) USING INDEX SEEK candidate:Account(layer, state)
WHERE candidate.layer IN $layers AND candidate.rejected IS NULL
RETURN max(candidate.discovered_hop) AS hop
