// For nodes that this transaction has just found absent.
UNWIND $rows AS row
CREATE (node:<Label>) SET node = row
