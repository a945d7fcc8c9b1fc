// What a coder needs to know of each candidate: who is tied to it and how, and the words of one who links it.
UNWIND $keys AS key
MATCH (account:Account {key: key}) USING INDEX SEEK account:Account(key)
CALL (account) {
  MATCH (account)-[tie:RECEPTION|TIE]-(other:Account {state: 'fetched'})
  WHERE other <> account AND other.rejected IS NULL AND tie.rejected IS NULL
  WITH other, tie ORDER BY tie.kind
  WITH other, collect(DISTINCT tie.kind) AS kinds, sum(tie.weight) AS weight ORDER BY weight DESC, other.key
  RETURN collect(other.key + ' (' + reduce(text = kinds[0], kind IN kinds[1..] | text + ', ' + kind) + ')') AS referrers
}
WITH account, referrers, COLLECT {
  MATCH (account)-[:PRODUCTION]->(message:Message) WHERE message.text IS NOT NULL
  RETURN message.text ORDER BY message.key LIMIT 1
} + COLLECT {
  MATCH (account)<-[:CURATION]-(message:Message) WHERE message.text IS NOT NULL AND message.rejected IS NULL
  RETURN message.text ORDER BY message.key LIMIT 1
} AS texts
RETURN collect(account {.key, .name, .bio, .followers, .url, referrer_count: size(referrers), example: left(texts[0], 300),
                        referrers: reduce(text = referrers[0], each IN referrers[1..20] | text + ' | ' + each)}) AS rows
