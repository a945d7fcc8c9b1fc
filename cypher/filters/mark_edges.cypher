UNWIND $changes AS change
MATCH ()-[edge]->() WHERE elementId(edge) = change[0]
SET edge.rejected = change[1]
