MATCH (actor:Actor)-[:CONTROLS]->(node:Account)
WHERE <Kept>
WITH actor, collect([node.key, <Load>]) AS accounts
RETURN collect([properties(actor), accounts]) AS rows
