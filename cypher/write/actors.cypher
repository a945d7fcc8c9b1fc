UNWIND $rows AS row
MERGE (actor:Actor {key: row.key})
  ON CREATE SET actor.name = row.name, actor.id = row.id
SET actor.seed = true
