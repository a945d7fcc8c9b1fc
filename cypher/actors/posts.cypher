// Dated messages in their authors' own words, each with the messages that it points to.
UNWIND $keys AS key
MATCH (author:Account)-[:PRODUCTION]->(message:Message {key: key}) USING INDEX SEEK message:Message(key)
WHERE message.published_at IS :: ZONED DATETIME NOT NULL AND coalesce(message.forwarded, false) = false
  AND NOT EXISTS { (message)-[edge:CURATION]->() WHERE edge.kind IN ['forward', 'repost'] }
RETURN collect([key, author.key, message.published_at.epochSeconds, coalesce(toStringOrNull(message.text), ''),
                toStringList([] + message.urls),
                [(message)-[edge:CURATION WHERE edge.inferred IS NULL]->(other:Message) | other.key]]) AS rows
