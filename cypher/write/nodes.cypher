// A row is [node, properties, times as text].
UNWIND $rows AS row
MATCH (node:<Label>) WHERE id(node) = row[0]
SET node += row[1]
FOREACH (name IN keys(row[2]) | SET node[name] = datetime(row[2][name]))
