// Those whose ties to these accounts run through a message that the accounts produced.
UNWIND $keys AS key
MATCH (producer:Account {key: key})-[:PRODUCTION]->(:Message)<-[:RECEPTION|CURATION]-(source)
USING INDEX SEEK producer:Account(key)
UNWIND CASE WHEN source:Account THEN [source] ELSE [(author)-[:PRODUCTION]->(source) | author] END AS account
RETURN collect(DISTINCT account.key) AS keys
