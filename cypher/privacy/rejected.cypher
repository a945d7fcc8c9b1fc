MATCH (account:Account) WHERE account.rejected IS NOT NULL
RETURN account.rejected AS rule, collect(account.key) AS keys
