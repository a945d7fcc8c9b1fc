// Each node is looked up once; a row is [source's place, targets' places, kind, weight, page, further properties].
WITH COLLECT { UNWIND $sources AS id OPTIONAL MATCH (node:<Source>) WHERE id(node) = id RETURN node } AS sources,
     COLLECT { UNWIND $targets AS id OPTIONAL MATCH (node:<Target>) WHERE id(node) = id RETURN node } AS targets
UNWIND $rows AS row
WITH sources[row[0]] AS source, [place IN row[1] | targets[place]] AS targets, row
UNWIND targets AS target
MERGE (source)-[edge:<ROLE> {kind: row[2]}]->(target)
SET edge.weight = row[3], edge.page = row[4], edge += coalesce(row[5], {})
