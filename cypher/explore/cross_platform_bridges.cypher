// Which accounts connect their layer to others?
// Counts the accounts on other layers that each points to, and that point to it.
MATCH (account:Account)-[tie:RECEPTION|TIE]-(other:Account)
WHERE other.layer <> account.layer AND coalesce(account.rejected, tie.rejected, other.rejected) IS NULL
  AND account.layer = coalesce($layer, account.layer)
WITH account, tie, other ORDER BY other.layer
WITH account, count(DISTINCT other) AS neighbours, collect(DISTINCT other.layer) AS other_layers,
     count(DISTINCT CASE WHEN startNode(tie) = account THEN other END) AS points_to,
     count(DISTINCT CASE WHEN endNode(tie) = account THEN other END) AS pointed_to_by
RETURN account.key AS account, account.name AS name, neighbours, points_to, pointed_to_by, other_layers
ORDER BY neighbours DESC, account LIMIT toInteger($limit)
