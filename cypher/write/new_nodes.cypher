// For nodes that this transaction has just found absent.
UNWIND $rows AS row
CREATE (node:<Label>)
SET node = row[1]
FOREACH (name IN keys(row[2]) | SET node[name] = datetime(row[2][name]))
RETURN collect(id(node)) AS ids
