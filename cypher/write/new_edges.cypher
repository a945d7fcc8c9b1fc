// For edges that cannot exist yet: an end is new, or the source has no edge of this type.
WITH COLLECT { UNWIND $sources AS key OPTIONAL MATCH (node:<Source> {key: key}) RETURN node } AS sources,
     COLLECT { UNWIND $targets AS key OPTIONAL MATCH (node:<Target> {key: key}) RETURN node } AS targets
UNWIND $rows AS row
WITH sources[row[0]] AS source, targets[row[1]] AS target, row
CREATE (source)-[:<ROLE> {kind: row[2], weight: row[3], page: row[4]}]->(target)
