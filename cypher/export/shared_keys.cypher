// Where a layer numbers its accounts and its messages alike, one key can name one of each.
MATCH (account:Account)
WHERE EXISTS { (:Message {key: account.key}) }
RETURN collect(account.key) AS keys
