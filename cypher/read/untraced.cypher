// Messages with no known author that are seeds, or to which a fetched account would then have a tie.
MATCH (message:Message {layer: $layer, state: 'discovered'})
USING INDEX SEEK message:Message(layer, state)
WHERE message.seed OR EXISTS {
  MATCH (source)-[edge:RECEPTION|CURATION]->(message)
  WHERE edge.rejected IS NULL AND source.rejected IS NULL
    AND any(account IN [source] + [(author)-[:PRODUCTION]->(source) WHERE source:Message | author]
            WHERE account:Account AND account.state = 'fetched' AND account.rejected IS NULL)
}
WITH message.key AS key ORDER BY key
RETURN collect(key) AS keys
