UNWIND $ids AS id
MATCH (node) WHERE id(node) = id AND EXISTS { (node)-[:<ROLE>]->() }
RETURN collect(id) AS ids
