// Which pairs point to each other?
// Ranked by the weaker direction. A tie can only be seen to be mutual if both accounts were read.
MATCH (one:Account)-[tie:RECEPTION|TIE]-(other:Account)
WHERE one.key < other.key AND coalesce(one.rejected, tie.rejected, other.rejected) IS NULL
  AND coalesce($layer, one.layer) IN [one.layer, other.layer] AND tie.kind = coalesce($kind, tie.kind)
WITH one, other, collect(CASE WHEN startNode(tie) = one THEN tie.weight END) AS there,
     collect(CASE WHEN startNode(tie) = other THEN tie.weight END) AS back
WHERE there <> [] AND back <> []
WITH one, other, reduce(total = 0, weight IN there | total + weight) AS there,
     reduce(total = 0, weight IN back | total + weight) AS back
RETURN one.key AS one, other.key AS other, there, back
ORDER BY CASE WHEN there < back THEN there ELSE back END DESC, one, other LIMIT toInteger($limit)
