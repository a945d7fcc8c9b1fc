// How are the layers tied to each other, and by which kinds of tie?
MATCH (source:Account)-[tie:RECEPTION|TIE]->(target:Account)
WHERE coalesce(source.rejected, tie.rejected, target.rejected) IS NULL AND source <> target
RETURN source.layer AS from_layer, target.layer AS to_layer, tie.kind AS kind,
       count(DISTINCT [source, target]) AS ties, sum(tie.weight) AS weight
ORDER BY from_layer, to_layer, kind
