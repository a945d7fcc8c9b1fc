// Accounts that were reached through one that gets another key. A pair is [old key, new key].
UNWIND $pairs AS pair
MATCH (:Account {key: pair[0]})-[:RECEPTION|TIE]-(child:Account {parent: pair[0]})
SET child.parent = pair[1]
