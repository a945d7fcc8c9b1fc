// Who passes on the most from others?
// Counts forwards, reposts and quotes, but not an account's own. Only what was read of an account counts: see `truncated`.
MATCH (account:Account)-[tie:TIE]->(source:Account)
WHERE tie.kind IN ['forward', 'quote', 'reblog', 'repost', 'retweet', 'share'] AND source <> account
  AND account.rejected IS NULL AND source.rejected IS NULL AND account.layer = coalesce($layer, account.layer)
WITH account, sum(tie.weight) AS passed_on, count(DISTINCT source) AS sources
RETURN account.key AS account, account.name AS name, passed_on, sources, account.followers AS followers,
       account.truncated AS truncated
ORDER BY passed_on DESC, account LIMIT toInteger($limit)
