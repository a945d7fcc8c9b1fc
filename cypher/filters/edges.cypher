// Names the first rule that rejects each edge that leaves these nodes.
UNWIND $keys AS key
MATCH (node:<Label> {key: key})-[edge:RECEPTION|CURATION]->() USING INDEX SEEK node:<Label>(key)
WITH edge, CASE
  WHEN false THEN null
  /* the layer's own conditions */
END AS verdict
WHERE coalesce(verdict, '') <> coalesce(edge.rejected, '')
RETURN collect([elementId(edge), verdict]) AS changes
