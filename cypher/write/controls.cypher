// A row is [account, its actors].
UNWIND $rows AS row
UNWIND row[1] AS key
MATCH (actor:Actor {key: key}), (account:Account {key: row[0]})
USING INDEX SEEK actor:Actor(key) USING INDEX SEEK account:Account(key)
MERGE (actor)-[control:CONTROLS]->(account)
SET control.source = 'seed', control.score = 1.0, control.evidence = 'named in the seeds'
