// The accounts and messages with an edge to these nodes.
UNWIND $keys AS key
MATCH (source)-[:RECEPTION|CURATION]->(:<Label> {key: key})
RETURN collect(DISTINCT CASE WHEN source:Account THEN source.key END) AS accounts,
       collect(DISTINCT CASE WHEN source:Message THEN source.key END) AS messages
