// Whom each account attends to. Those who attend to it would be too many, and an impostor has them too.
UNWIND $keys AS key
MATCH (account:Account {key: key}) USING INDEX SEEK account:Account(key)
RETURN collect([key, [(account)-[tie:RECEPTION|TIE WHERE tie.kind <> 'copy']->(other:Account) | other.key]]) AS rows
