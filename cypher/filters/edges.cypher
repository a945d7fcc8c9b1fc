// Names the first rule that rejects each edge that leaves these nodes.
UNWIND $keys AS key
MATCH (:<Label> {key: key})-[edge:RECEPTION|CURATION]->()
WITH edge, CASE
  WHEN false THEN null
  /* the layer's own conditions */
END AS verdict
WHERE coalesce(verdict, '') <> coalesce(edge.rejected, '')
RETURN collect([elementId(edge), verdict]) AS changes
