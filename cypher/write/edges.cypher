// Each node is looked up once; a row is [source's place, target's place, kind, weight, page, further properties].
WITH COLLECT { UNWIND $sources AS key OPTIONAL MATCH (node:<Source> {key: key}) RETURN node } AS sources,
     COLLECT { UNWIND $targets AS key OPTIONAL MATCH (node:<Target> {key: key}) RETURN node } AS targets
UNWIND $rows AS row
WITH sources[row[0]] AS source, targets[row[1]] AS target, row
MERGE (source)-[edge:<ROLE> {kind: row[2]}]->(target)
SET edge.weight = row[3], edge.page = row[4], edge += coalesce(row[5], {})
