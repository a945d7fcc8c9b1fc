UNWIND $keys AS key
MATCH (author:Account)-[:PRODUCTION]->(:Message {key: key})
RETURN collect(DISTINCT author.key) AS keys
