MATCH (actor:Actor {seed: true})
WITH actor ORDER BY actor.key
RETURN collect([actor.key, actor.name, actor.id,
                COLLECT { MATCH (actor)-[:CONTROLS {source: 'seed'}]->(account) RETURN account.key ORDER BY account.key }]) AS rows
