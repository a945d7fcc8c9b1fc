MATCH (account:Account) WHERE account.truncated OR account.state IN ['missing', 'private', 'failed']
RETURN account.layer AS layer, CASE WHEN account.truncated THEN 'truncated' ELSE account.state END AS gap,
       account.reason AS reason, count(*) AS accounts
ORDER BY layer, gap, reason
