// How did one message spread?
// Its forwards, reposts and quotes, and theirs in turn. Telegram credits every forward to the original, so there all have depth 1.
MATCH (original:Message {key: $message})
MATCH path = ANY SHORTEST (original)
  (()<-[edge:CURATION]-(later)
   WHERE edge.kind IN ['forward', 'quote', 'reblog', 'repost', 'retweet', 'share']
     AND coalesce(edge.rejected, later.rejected) IS NULL)+ (copy)
WHERE copy <> original
// A repost with no id of its own runs from the account.
OPTIONAL MATCH (author:Account)-[:PRODUCTION]->(copy)
WITH original, path, copy, CASE WHEN copy:Account THEN copy ELSE author END AS account, last(relationships(path)) AS edge
WHERE account.rejected IS NULL
WITH *, CASE WHEN copy:Message THEN copy.published_at ELSE edge.published_at END AS published_at
RETURN length(path) AS depth, account.key AS account, edge.kind AS kind,
       CASE WHEN copy:Message THEN copy.key END AS message, endNode(edge).key AS of, published_at,
       duration.inSeconds(original.published_at, published_at).minutes AS minutes_later, copy.views AS views
ORDER BY published_at, depth, account, message
