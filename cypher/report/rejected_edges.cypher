MATCH (source:Account|Message) WHERE source.layer IN $layers
MATCH (source)-[edge:RECEPTION|CURATION]->(target) WHERE edge.rejected IS NOT NULL
RETURN source.layer AS layer, edge.rejected AS rule, count(*) AS number, min(source.key + ' → ' + target.key) AS example
ORDER BY layer, rule
