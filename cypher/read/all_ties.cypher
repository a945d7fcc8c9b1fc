// Ties as they would be with no filter. Each part is [target, kind, weight, how much of that counts under the filters].
MATCH (account:Account)
WHERE account.key > '' AND ($layers IS NULL OR account.layer IN $layers)
WITH account ORDER BY account.key
CALL (account) {
<write/tie_parts>
  WITH other, kind, weight WHERE $layers IS NULL OR other.layer IN $layers
  RETURN collect([other.key, kind, weight, 0]) AS unfiltered
}
RETURN account.key AS source, unfiltered + COLLECT {
  MATCH (account)-[tie:RECEPTION|TIE]->(other:Account) WHERE $layers IS NULL OR other.layer IN $layers
  RETURN [other.key, tie.kind, CASE WHEN tie:TIE THEN 0 ELSE tie.weight END,
          CASE WHEN coalesce(account.rejected, tie.rejected, other.rejected) IS NULL THEN tie.weight ELSE 0 END]
} AS ties
