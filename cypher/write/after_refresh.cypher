// An account that can no longer be read stays as it was fetched, and says so in `last_check`.
UNWIND $rows AS row
MATCH (account:Account {key: row[0]}) USING INDEX SEEK account:Account(key)
WITH account, row[1] AS outcome, datetime(row[2].at) AS at, datetime(row[2].until) AS until, account._kept_in AS first_page
SET account.checked_at = at, account.last_check = outcome.state + coalesce(': ' + outcome.reason, ''), account._kept_in = null
WITH * WHERE outcome.state = 'fetched'
SET account.fetched_at = at, account.covered_until = coalesce(until, account.covered_until),
    account.truncated = account.truncated OR outcome.truncated, account.reason = coalesce(account.reason, outcome.reason)
FOREACH (edge IN [(account)-[edge:RECEPTION|CURATION WHERE edge.page >= first_page]->() | edge] |
  SET edge.first_seen = coalesce(edge.first_seen, at), edge.last_seen = at)
