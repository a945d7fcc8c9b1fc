UNWIND $rows AS row
MERGE (actor:Actor {key: row.key})
  ON CREATE SET actor.name = row.name
SET actor.seed = true
WITH actor, row
MATCH (account:Account {key: row.account})
MERGE (actor)-[control:CONTROLS]->(account)
SET control.source = 'seed', control.score = 1.0, control.evidence = 'named in the seeds'
