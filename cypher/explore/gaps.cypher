// Which accounts could not be read in full, and why?
MATCH (account:Account)
WHERE (account.state IN ['missing', 'private', 'failed'] OR account.truncated) AND account.rejected IS NULL
  AND account.layer = coalesce($layer, account.layer)
RETURN account.key AS account, CASE WHEN account.truncated THEN 'truncated' ELSE account.state END AS outcome,
       account.reason AS reason, account.hop AS hop, account.covered_from AS covered_from
ORDER BY outcome, account
