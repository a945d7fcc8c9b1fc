// Where both nodes have the edge, the later page wins; rows of one page add up, as they do when parsed.
UNWIND $pairs AS pair
MATCH (old:<Label> {key: pair[0]}), (kept:<Label> {key: pair[1]})
USING INDEX SEEK old:<Label>(key) USING INDEX SEEK kept:<Label>(key)
MATCH (old)<Left>[edge:<ROLE>]<Right>(other)
CALL (kept, edge, other) {
  MERGE (kept)<Left>[moved:<ROLE> {kind: edge.kind}]<Right>(other)
  WITH moved, edge, moved.page = edge.page AND type(edge) <> 'PRODUCTION' AND startNode(edge):Account AS adds_up
  SET moved += CASE WHEN adds_up THEN {weight: moved.weight + edge.weight}
                    WHEN moved.page >= edge.page THEN {}
                    ELSE properties(edge) END
}
DELETE edge
