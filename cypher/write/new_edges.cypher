// For edges that cannot exist yet: an end is new, or the source has no edge of this type.
WITH COLLECT { UNWIND $sources AS id OPTIONAL MATCH (node:<Source>) WHERE id(node) = id RETURN node } AS sources,
     COLLECT { UNWIND $targets AS id OPTIONAL MATCH (node:<Target>) WHERE id(node) = id RETURN node } AS targets
UNWIND $rows AS row
WITH sources[row[0]] AS source, [place IN row[1] | targets[place]] AS targets, row
UNWIND targets AS target
CREATE (source)-[:<ROLE> {kind: row[2], weight: row[3], page: row[4]}]->(target)
