// Every name by which a table may know each account, and the annotations that it has now.
UNWIND $keys AS key
MATCH (account:Account {key: key}) USING INDEX SEEK account:Account(key)
WITH account, CASE WHEN account.seed THEN [(account)-[:PRODUCTION]->(message {seed: true}) | message.key] END AS seeds
RETURN collect([account.key,
                [account.key] + coalesce(account.aliases, []) + coalesce(seeds, []),
                [name IN coalesce(account._annotated, []) | [name, account[name]]]]) AS rows
