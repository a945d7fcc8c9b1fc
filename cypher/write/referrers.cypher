// The accounts and messages with an edge to these nodes.
UNWIND $keys AS key
MATCH (target:<Label> {key: key}) USING INDEX SEEK target:<Label>(key)
UNWIND [(source)-[:RECEPTION|CURATION]->(target) | source] AS source
RETURN collect(DISTINCT CASE WHEN source:Account THEN source.key END) AS accounts,
       collect(DISTINCT CASE WHEN source:Message THEN source.key END) AS messages
