// A link may give a post under any name, or a former one. Once a source has said who wrote it, that author is its only one.
UNWIND $keys AS key
MATCH (message:Message {key: key}) USING INDEX SEEK message:Message(key) WHERE message._author IS NOT NULL
OPTIONAL MATCH (alias:_AccountAlias {key: message._author}) USING INDEX SEEK alias:_AccountAlias(key)
WITH message, coalesce(alias.target, message._author) AS author
MATCH (other)-[edge:PRODUCTION]->(message) WHERE other.key <> author
DELETE edge
RETURN collect(DISTINCT other.key) AS keys
