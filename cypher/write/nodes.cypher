// `hearsay` fills only what is unknown; `facts` overwrite.
UNWIND $rows AS row
MERGE (node:<Label> {key: row.key})
WITH node, row, CASE WHEN row.hearsay IS NULL THEN {} ELSE properties(node) END AS known
SET node += coalesce(row.hearsay, {}), node += known, node += row.facts
