MATCH (account:Account {seed: true}) WHERE account.rejected IS NULL RETURN collect(account.key) AS keys
