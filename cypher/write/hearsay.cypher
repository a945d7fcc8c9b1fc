// Fills only what is unknown.
UNWIND $rows AS row
MATCH (node:<Label>) WHERE id(node) = row[0]
FOREACH (name IN [name IN keys(row[1]) WHERE node[name] IS NULL] | SET node[name] = row[1][name])
