MATCH (node:<Label>) WITH node LIMIT 20000 DETACH DELETE node RETURN count(*) AS erased
