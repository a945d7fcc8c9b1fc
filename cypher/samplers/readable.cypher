// Whether an account that a sampler asked for has been read, and passes the filters.
// :params {key: 'telegram:durov'}
RETURN EXISTS { (account:Account {key: $key, state: 'fetched'}) WHERE account.rejected IS NULL } AS is_readable
