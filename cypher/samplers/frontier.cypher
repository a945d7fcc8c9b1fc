// Frontier sampling (Ribeiro and Towsley 2010): for each of `draws`, a walker is chosen in proportion to its account's degree,
// and moves to a random neighbour. It halts as random_walk.cypher does. A move is [walker, from, to].
// :params {layers: ['telegram'], kinds: null, direction: 'both', layer_weights: {}, positions: ['telegram:durov'], misses: 0, trap_cap: 1000,
//          draws: [{coefficients: [11, 22, 33, 44], u: 0.5, forced: null, walker: null}]}
UNWIND $positions AS key
OPTIONAL MATCH (at:Account {key: key, state: 'fetched'}) USING INDEX SEEK at:Account(key) WHERE at.rejected IS NULL
WITH collect([at, COUNT {
  MATCH (at)-[tie:RECEPTION|TIE]-(other:!Message)
  WHERE other <> at AND other.layer IN $layers AND coalesce(other.rejected, tie.rejected) IS NULL
    AND NOT other.state IN ['missing', 'private', 'failed']
    AND ($direction = 'both' OR ($direction = 'out') = (startNode(tie) = at)) AND ($kinds IS NULL OR tie.kind IN $kinds)
  RETURN DISTINCT other
}]) AS start
WITH reduce(walk = {walkers: start, misses: $misses, visits: []}, draw IN $draws |
  CASE WHEN walk.halt IS NOT NULL OR walk.misses >= $trap_cap THEN walk ELSE COLLECT {
    WITH reduce(sums = [], each IN walk.walkers | sums + (coalesce(last(sums), 0) + each[1])) AS sums
    WITH coalesce(draw.walker, size([sum IN sums WHERE sum <= draw.u * last(sums)])) AS walker
    WITH walker, walk.walkers[walker][0] AS at
    OPTIONAL MATCH (at)-[tie:RECEPTION|TIE]-(next:!Message)
    WHERE draw.forced IS NULL AND next <> at AND next.layer IN $layers AND coalesce(next.rejected, tie.rejected) IS NULL
      AND NOT next.state IN ['missing', 'private', 'failed']
      AND ($direction = 'both' OR ($direction = 'out') = (startNode(tie) = at)) AND ($kinds IS NULL OR tie.kind IN $kinds)
    WITH walker, at, next
    ORDER BY -log((reduce(h = 0, c IN draw.coefficients | (h * next.draw + c) % 2147483647) + 0.5) / 2147483647) / coalesce($layer_weights[next.layer], 1)
    LIMIT 1
    OPTIONAL MATCH (forced:Account {key: draw.forced}) USING INDEX SEEK forced:Account(key)
    WITH walker, at, coalesce(forced, next) AS next
    RETURN CASE
      WHEN next IS NULL AND draw.forced IS NULL THEN walk {.*, halt: 'dead end'}
      WHEN next.state IN ['discovered', 'selected'] AND next.rejected IS NULL
        THEN walk {.*, halt: next.state, wanted: next.key, walker: walker}
      WHEN next IS NULL OR next.state <> 'fetched' OR next.rejected IS NOT NULL
        THEN walk {.*, misses: walk.misses + 1, visits: walk.visits + ['']}
      ELSE {misses: walk.misses + 1, visits: walk.visits + [[walker, at.key, next.key]],
            walkers: [each IN range(0, size(start) - 1) | CASE WHEN each <> walker THEN walk.walkers[each] ELSE [moved IN [next] | [moved, COUNT {
              MATCH (moved)-[tie:RECEPTION|TIE]-(other:!Message)
              WHERE other <> moved AND other.layer IN $layers AND coalesce(other.rejected, tie.rejected) IS NULL
                AND NOT other.state IN ['missing', 'private', 'failed']
                AND ($direction = 'both' OR ($direction = 'out') = (startNode(tie) = moved)) AND ($kinds IS NULL OR tie.kind IN $kinds)
              RETURN DISTINCT other
            }]][0] END]}
    END
  }[0] END) AS walk
RETURN walk {.visits, .misses, .halt, .wanted, .walker} AS walk,
       EXISTS { MATCH (alias:_AccountAlias) USING INDEX SEEK alias:_AccountAlias(key)
                WHERE alias.key IN $positions + [$draws[0].forced] } AS has_former_keys
