// A message has a `state` only while its author is unknown.
UNWIND $keys AS key
MATCH (message:Message {key: key})
WITH message, EXISTS { ()-[:PRODUCTION]->(message) } AS has_author
SET message.state = CASE WHEN NOT has_author THEN coalesce(message.state, 'discovered') END,
    message.reason = CASE WHEN NOT has_author THEN message.reason END
