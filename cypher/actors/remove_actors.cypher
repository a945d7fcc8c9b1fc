UNWIND $rows AS row
MATCH (actor:Actor {key: row[0]}) USING INDEX SEEK actor:Actor(key)
DETACH DELETE actor
