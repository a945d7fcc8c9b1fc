// Accounts that were last asked for before this time, each with the time up to which its messages have been read, in ms.
MATCH (account:Account {layer: $layer, state: 'fetched'})
WHERE coalesce(account.checked_at, account.fetched_at) <= $before AND account.rejected IS NULL
  AND NOT account.source STARTS WITH 'import: '
WITH account, coalesce(account.covered_until, account.fetched_at) AS until ORDER BY until, account.key
RETURN collect([account.key, until.epochMillis]) AS rows
