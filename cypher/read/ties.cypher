// One record per source: the driver's cost is per record, not per value.
MATCH (source:Account)
WHERE source.key > '' AND source.rejected IS NULL AND ($layers IS NULL OR source.layer IN $layers)
WITH source ORDER BY source.key
RETURN source.key AS source, COLLECT {
  MATCH (source)-[tie:RECEPTION|TIE]->(target:Account)
  WHERE tie.rejected IS NULL AND target.rejected IS NULL AND ($layers IS NULL OR target.layer IN $layers)
  RETURN [target.key, tie.kind, tie.weight]
} AS ties
