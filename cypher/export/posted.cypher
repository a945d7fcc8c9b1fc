// What each account's messages hold. A link that leads to a node is an edge, and not among a message's `urls`.
UNWIND $keys AS key
MATCH (account:Account {key: key})-[:PRODUCTION]->(node:Message) USING INDEX SEEK account:Account(key)
WHERE <Kept>
WITH key, node, [] + coalesce(node[$property], []) AS texts, CASE WHEN $with_links THEN [
  (node)-[edge:CURATION]->(target)
  WHERE edge.kind IN ['link', 'forwarded_link'] AND (target:Message OR target.layer <> node.layer)
    AND ($rejected OR edge.rejected IS NULL) | target.key
] ELSE [] END AS links
WHERE texts <> [] OR links <> []
RETURN collect([key, texts, links]) AS rows
