// Where a layer numbers its accounts and its messages alike, one key can name one of each.
MATCH (account:Account)
WHERE EXISTS { MATCH (message:Message {key: account.key}) USING INDEX SEEK message:Message(key) }
RETURN collect(account.key) AS keys
