// Keeps what reading an account again will overwrite. A row is its key, and the first page of that reading.
UNWIND $rows AS row
MATCH (account:Account {key: row[0]}) USING INDEX SEEK account:Account(key) WHERE account._kept_in IS NULL
SET account._kept_in = row[1], account.first_fetched_at = coalesce(account.first_fetched_at, account.fetched_at)
FOREACH (count IN CASE WHEN account.fetched_at IN coalesce(account.earlier_fetched_at, []) THEN [] ELSE coalesce([] + account.followers, []) END |
  SET account.earlier_followers = coalesce(account.earlier_followers, []) + count,
      account.earlier_fetched_at = coalesce(account.earlier_fetched_at, []) + account.fetched_at)
FOREACH (edge IN [(account)-[edge:RECEPTION|CURATION WHERE edge.first_seen IS NULL]->() | edge] |
  SET edge.first_seen = account.fetched_at, edge.last_seen = account.fetched_at)
