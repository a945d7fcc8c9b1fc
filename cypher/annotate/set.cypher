// `_annotated` lists what came from the researcher's tables, so that it can be taken back.
UNWIND $rows AS row
MATCH (node:<Label> {key: row[0]}) USING INDEX SEEK node:<Label>(key)
FOREACH (name IN node._annotated | SET node[name] = null)
SET node += row[1], node._annotated = CASE WHEN row[1] <> {} THEN COLLECT { UNWIND keys(row[1]) AS name RETURN name ORDER BY name } END
