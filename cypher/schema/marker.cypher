// Which project this database belongs to, and how much of its archive it holds.
RETURN COLLECT { MATCH (project:_Project) RETURN properties(project) } AS markers,
       EXISTS { (:Account) } OR EXISTS { (:Message) } OR EXISTS { (:Actor) } AS has_nodes
