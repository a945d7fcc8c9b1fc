UNWIND $changes AS change
MATCH (node) WHERE elementId(node) = change[0]
SET node.rejected = change[1]
