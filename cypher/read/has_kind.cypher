RETURN EXISTS { ()-[edge:PRODUCTION|RECEPTION|CURATION]->() WHERE edge.kind = $kind } AS is_known
