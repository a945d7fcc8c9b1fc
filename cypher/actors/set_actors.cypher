UNWIND $rows AS row
MERGE (actor:Actor {key: row[0]})
SET actor = {key: row[0], name: row[1]}
