RETURN COUNT { (:Actor) } AS actors,
       COLLECT {
         MATCH (:Actor)-[control:CONTROLS]->(account)
         WITH control.source AS source, count(DISTINCT account) AS accounts
         RETURN [source, accounts] ORDER BY source DESC
       } AS sources
