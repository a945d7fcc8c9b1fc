UNWIND $rows AS row
MATCH (actor:Actor {key: row[0]})
DETACH DELETE actor
