// Names the first rule that rejects each account. A comparison with an unknown value is null, and so passes.
UNWIND $keys AS key
MATCH (account:Account {key: key})
WITH account, CASE
  WHEN account.seed THEN null
  WHEN account.followers < $min_followers THEN 'min_followers'
  WHEN account.followers > $max_followers THEN 'max_followers'
  /* the layer's own conditions */
END AS verdict
WHERE coalesce(verdict, '') <> coalesce(account.rejected, '')
RETURN collect([elementId(account), verdict]) AS changes
