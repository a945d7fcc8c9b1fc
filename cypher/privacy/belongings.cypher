// These accounts' other keys, and their messages.
UNWIND $keys AS key
MATCH (account:Account {key: key}) USING INDEX SEEK account:Account(key)
WITH key, coalesce(account.aliases, []) AS names, [(account)-[:PRODUCTION]->(message) | message.key] AS messages
WITH collect([key, names, [each IN messages WHERE each STARTS WITH key + '/']]) AS scoped,
     collect(names) AS names, collect(messages) AS messages
RETURN scoped, COLLECT { UNWIND names AS own UNWIND own AS name RETURN name } AS names,
       COLLECT { UNWIND messages AS own UNWIND own AS message RETURN message } AS messages
