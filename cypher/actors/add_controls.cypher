UNWIND $rows AS row
MATCH (actor:Actor {key: row[0]}) USING INDEX SEEK actor:Actor(key)
MATCH (account:Account {key: row[1]}) USING INDEX SEEK account:Account(key)
CREATE (actor)-[:CONTROLS {source: row[2], score: row[3], evidence: row[4]}]->(account)
