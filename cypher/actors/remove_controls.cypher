UNWIND $rows AS row
MATCH (:Account {key: row[1]})<-[control:CONTROLS]-(:Actor {key: row[0]})
DELETE control
