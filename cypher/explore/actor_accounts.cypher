// Which accounts does an actor have, and how do we know?
// The actor is given by name, id or key.
MATCH (actor:Actor)-[control:CONTROLS]->(account:Account)
WHERE toLower($actor) IN [toLower(actor.name), toLower(actor.id), actor.key]
RETURN actor.name AS actor, actor.id AS id, account.key AS account, account.state AS state,
       account.followers AS followers, control.source AS source, control.evidence AS evidence
ORDER BY actor, id, account
