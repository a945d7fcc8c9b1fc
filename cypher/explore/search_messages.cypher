// Which messages contain these words?
// In any letter case, the newest first.
MATCH (message:Message)
WHERE toLower(message.text) CONTAINS toLower($text) AND message.rejected IS NULL
  AND message.layer = coalesce($layer, message.layer)
OPTIONAL MATCH (author:Account)-[:PRODUCTION]->(message)
WITH message, author WHERE author.rejected IS NULL
RETURN message.key AS message, author.key AS author, message.published_at AS published_at, message.text AS text
ORDER BY published_at IS NULL, published_at DESC, message LIMIT toInteger($limit)
