MATCH (actor:Actor)
UNWIND [actor.name, actor.id, actor.key] AS name
RETURN collect(DISTINCT toLower(name)) AS names
