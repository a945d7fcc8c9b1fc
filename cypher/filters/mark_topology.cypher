UNWIND $changes AS change
MATCH (node) WHERE elementId(node) = change[0]
SET node._topology = change[1]
RETURN collect(node.key) AS keys
