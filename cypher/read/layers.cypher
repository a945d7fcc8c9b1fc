MATCH (account:Account) RETURN DISTINCT account.layer AS layer
