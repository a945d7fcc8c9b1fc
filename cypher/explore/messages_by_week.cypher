// How many messages were published each week, and by how many accounts?
// `unread_accounts` were cut short within or after that week, so a rise over time may be the crawl's and not the world's.
MATCH (author:Account)-[:PRODUCTION]->(message:Message)
WHERE message.published_at IS :: ZONED DATETIME NOT NULL AND coalesce(author.rejected, message.rejected) IS NULL
  AND message.layer = coalesce($layer, message.layer)
WITH message.layer AS layer, datetime.truncate('week', message.published_at) AS week,
     count(DISTINCT message) AS messages, count(DISTINCT author) AS accounts
RETURN layer, date(week) AS week, messages, accounts, COUNT {
  MATCH (account:Account {layer: layer, state: 'fetched', truncated: true})
  WHERE account.rejected IS NULL AND account.covered_from > week
} AS unread_accounts
ORDER BY layer, week
