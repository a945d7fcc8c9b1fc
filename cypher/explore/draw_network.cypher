// Draw the strongest ties
// For Neo4j Browser.
MATCH (source:Account)-[tie:RECEPTION|TIE]->(target:Account)
WHERE coalesce(source.rejected, tie.rejected, target.rejected) IS NULL AND source <> target
RETURN source, tie, target
ORDER BY tie.weight DESC, source.hop, source.key, target.key, tie.kind LIMIT 100
