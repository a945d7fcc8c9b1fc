// Non-backtracking walk (Lee, Xu and Eun 2012): as random_walk.cypher, but the previous account is the last resort.
// :params {layers: ['telegram'], kinds: null, direction: 'both', layer_weights: {}, at: 'telegram:durov', previous: null, misses: 0, trap_cap: 1000,
//          draws: [{coefficients: [11, 22, 33, 44], u: 0.5, forced: null, is_jump: false}]}
OPTIONAL MATCH (start:Account {key: $at}) USING INDEX SEEK start:Account(key)
WITH reduce(walk = {at: start, previous: $previous, misses: $misses, visits: []}, draw IN $draws |
  CASE WHEN walk.halt IS NOT NULL OR walk.misses >= $trap_cap THEN walk ELSE COLLECT {
    WITH walk.at AS at
    OPTIONAL MATCH (at)-[tie:RECEPTION|TIE]-(next:!Message)
    WHERE draw.forced IS NULL AND next <> at AND next.layer IN $layers AND coalesce(next.rejected, tie.rejected) IS NULL
      AND NOT next.state IN ['missing', 'private', 'failed']
      AND ($direction = 'both' OR ($direction = 'out') = (startNode(tie) = at)) AND ($kinds IS NULL OR tie.kind IN $kinds)
    WITH at, next
    ORDER BY next.key = coalesce(walk.previous, ''),
             -log((reduce(h = 0, c IN draw.coefficients | (h * next.draw + c) % 2147483647) + 0.5) / 2147483647) / coalesce($layer_weights[next.layer], 1)
    LIMIT 1
    OPTIONAL MATCH (forced:Account {key: draw.forced}) USING INDEX SEEK forced:Account(key)
    WITH at, coalesce(forced, next) AS next
    RETURN CASE
      WHEN next IS NULL AND draw.forced IS NULL THEN walk {.*, halt: 'dead end'}
      WHEN next.state IN ['discovered', 'selected'] AND next.rejected IS NULL THEN walk {.*, halt: next.state, wanted: next.key}
      WHEN next IS NULL OR next.state <> 'fetched' OR next.rejected IS NOT NULL
        THEN walk {.*, misses: walk.misses + 1, visits: walk.visits + ['']}
      ELSE {at: next, previous: at.key, misses: walk.misses + 1, visits: walk.visits + next.key}
    END
  }[0] END) AS walk
RETURN walk {.visits, .misses, .previous, .halt, .wanted} AS walk
