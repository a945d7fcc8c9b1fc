UNWIND $keys AS key
MATCH (account:Account {key: key}) USING INDEX SEEK account:Account(key)
RETURN collect([key, coalesce(account.aliases, []), toStringOrNull(account.name), toStringOrNull(account.bio),
                toFloatOrNull(account.followers), toStringList([] + account.urls), toStringList([] + account.verified_urls),
                [(account)-[link:CURATION WHERE link.kind IN $kinds]->(other:Account) | [other.key, link.kind]]]) AS rows
