// A row is [key, whether it lies beyond max_distance]. Neighbours count unless a rule of another kind rejects them.
UNWIND $keys AS row
MATCH (account:Account {key: row[0]}) USING INDEX SEEK account:Account(key)
WITH account, row, CASE WHEN coalesce($min_degree, $max_degree) IS NOT NULL THEN COUNT {
  MATCH (account)-[tie:RECEPTION|TIE]-(other:Account)
  WHERE other <> account AND tie.rejected IS NULL AND (other.rejected IS NULL OR other.rejected = other._topology)
  RETURN DISTINCT other
} END AS degree
WITH account, CASE
  WHEN row[1] THEN 'max_distance'
  WHEN degree < $min_degree THEN 'min_degree'
  WHEN degree > $max_degree THEN 'max_degree'
  /* the layer's own conditions */
END AS verdict
WHERE coalesce(verdict, '') <> coalesce(account._topology, '')
RETURN collect([elementId(account), verdict]) AS changes
