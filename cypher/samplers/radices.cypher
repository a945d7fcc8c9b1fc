// RADICES (Münch et al. 2021): a walker takes the unburnt edge that leads to the most followers.
// `used` lists, for each account, those to which its edge is burnt.
// :params {layers: ['telegram'], kinds: null, direction: 'out', layer_weights: {}, coefficients: [11, 22, 33, 44], positions: ['telegram:durov'], used: {}}
MATCH (at:Account {key: $positions[0]}) USING INDEX SEEK at:Account(key) WHERE at.state = 'fetched' AND at.rejected IS NULL
MATCH (at)-[tie:RECEPTION|TIE]-(next:!Message)
WHERE next <> at AND next.layer IN $layers AND coalesce(next.rejected, tie.rejected) IS NULL
  AND NOT next.state IN ['missing', 'private', 'failed']
  AND ($direction = 'both' OR ($direction = 'out') = (startNode(tie) = at)) AND ($kinds IS NULL OR tie.kind IN $kinds)
  AND NOT next.key IN coalesce($used[at.key], [])
WITH at, next
ORDER BY coalesce(toFloatOrNull(next.followers), -1) * coalesce($layer_weights[next.layer], 1) DESC,
         reduce(h = 0, c IN $coefficients | (h * next.draw + c) % 2147483647), next.key
LIMIT 1
RETURN collect([at.key, next.key]) AS moves
