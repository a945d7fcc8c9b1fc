// Whose messages are passed on by the most accounts?
// Counts forwards, reposts and quotes by others. The source itself need not have been fetched.
MATCH (amplifier:Account)-[tie:TIE]->(account:Account)
WHERE tie.kind IN ['forward', 'quote', 'reblog', 'repost', 'retweet', 'share'] AND amplifier <> account
  AND account.rejected IS NULL AND amplifier.rejected IS NULL AND account.layer = coalesce($layer, account.layer)
WITH account, count(DISTINCT amplifier) AS amplifiers, sum(tie.weight) AS times
RETURN account.key AS account, account.name AS name, amplifiers, times, account.state AS state
ORDER BY amplifiers DESC, times DESC, account LIMIT toInteger($limit)
