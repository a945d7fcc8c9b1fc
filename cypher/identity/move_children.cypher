// Accounts that were reached through one that gets another key. A pair is [old key, new key].
UNWIND $pairs AS pair
MATCH (account:Account {key: pair[0]})-[:RECEPTION|TIE]-(child:Account {parent: pair[0]})
USING INDEX SEEK account:Account(key)
SET child.parent = pair[1]
