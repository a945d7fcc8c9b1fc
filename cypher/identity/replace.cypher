// Gives each surviving node its key and properties, and points its aliases at it.
UNWIND $rows AS row
MATCH (node:<Label> {key: row.was}) USING INDEX SEEK node:<Label>(key)
SET node = row.properties
WITH row
CALL (row) {
  MATCH (promoted:_<Label>Alias {key: row.properties.key}) USING INDEX SEEK promoted:_<Label>Alias(key) DELETE promoted
}
WITH row
UNWIND row.properties.aliases AS key
MERGE (alias:_<Label>Alias {key: key})
SET alias.target = row.properties.key
