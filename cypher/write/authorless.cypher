// A message has a `state` only while its author is unknown. Returns those that may have gained one just now.
UNWIND $keys AS key
MATCH (message:Message {key: key}) USING INDEX SEEK message:Message(key)
WITH message, message.state IS NOT NULL AS had_none, COUNT { ()-[:PRODUCTION]->(message) } AS authors
SET message.state = CASE WHEN authors = 0 THEN coalesce(message.state, 'discovered') END,
    message.reason = CASE WHEN authors = 0 THEN message.reason END
RETURN collect(CASE WHEN authors > 1 OR authors = 1 AND had_none THEN message.key END) AS keys
