UNWIND $rows AS row
MATCH (actor:Actor {key: row[0]})
MATCH (account:Account {key: row[1]})
CREATE (actor)-[:CONTROLS {source: row[2], score: row[3], evidence: row[4]}]->(account)
