MATCH (node:<Label>) WHERE node._annotated IS NOT NULL RETURN collect(node.key) AS keys
