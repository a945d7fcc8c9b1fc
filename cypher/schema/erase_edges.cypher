MATCH (:<Label>)-[edge]->() WITH edge LIMIT 50000 DELETE edge RETURN count(*) AS erased
