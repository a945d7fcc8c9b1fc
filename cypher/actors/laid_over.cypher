// The actors and edges that do not come from the seeds.
RETURN COLLECT { MATCH (actor:Actor) WHERE actor.seed IS NULL RETURN [actor.key, actor.name] } AS actors,
       COLLECT {
         MATCH (actor:Actor)-[control:CONTROLS]->(account) WHERE control.source <> 'seed'
         RETURN [actor.key, account.key, control.source, control.score, control.evidence]
       } AS controls
