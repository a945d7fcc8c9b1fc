// Pending accounts that a list of the researcher's rejects, by each name under which they may have been selected.
MATCH (account:Account {layer: $layer, state: 'selected'})
USING INDEX SEEK account:Account(layer, state)
WHERE account.rejected IN ['include', 'deny', 'allow']
UNWIND [account.key] + coalesce(account.aliases, []) AS key
RETURN collect(key) AS keys
