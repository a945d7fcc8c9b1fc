MATCH (account:Account)
WHERE account.key > '' AND ($rejected OR account.rejected IS NULL) AND ($layers IS NULL OR account.layer IN $layers)
WITH account ORDER BY account.key
RETURN [name IN $names | account[name]] AS values,
       COLLECT { MATCH (actor:Actor)-[:CONTROLS]->(account) RETURN actor.name ORDER BY actor.name } AS actors
