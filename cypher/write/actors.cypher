UNWIND $rows AS row
MERGE (actor:Actor {key: row.key})
SET actor.name = row.name, actor.id = row.id, actor.seed = true
