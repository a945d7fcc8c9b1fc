// Whether an account that a sampler asked for has been read, and passes the filters.
// :params {key: 'telegram:durov'}
RETURN EXISTS {
  MATCH (account:Account {key: $key, state: 'fetched'}) USING INDEX SEEK account:Account(key) WHERE account.rejected IS NULL
} AS is_readable
