// Recomputes the TIE edges that leave these accounts. Account-to-account RECEPTION is its own tie.
UNWIND $keys AS key
MATCH (account:Account {key: key}) USING INDEX SEEK account:Account(key)
CALL (account) {
  MATCH (account)-[old:TIE]->() DELETE old
}
CALL (account) {
<write/tie_parts>
  WITH other, kind, sum(weight) AS weight
  CREATE (account)-[:TIE {kind: kind, weight: weight}]->(other)
}
