UNWIND $rows AS row
MATCH (account:Account {key: row[1]})<-[control:CONTROLS]-(:Actor {key: row[0]}) USING INDEX SEEK account:Account(key)
DELETE control
