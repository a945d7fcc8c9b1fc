// To whom are the most accounts tied?
// The in-degree, over every kind of tie or over one. A high rank with the state `discovered` is a gap in the sample.
MATCH (other:Account)-[tie:RECEPTION|TIE]->(account:Account)
WHERE coalesce(other.rejected, tie.rejected, account.rejected) IS NULL AND other <> account
  AND account.layer = coalesce($layer, account.layer) AND tie.kind = coalesce($kind, tie.kind)
WITH account, count(DISTINCT other) AS referrers, sum(tie.weight) AS weight
RETURN account.key AS account, account.name AS name, referrers, weight, account.state AS state
ORDER BY referrers DESC, weight DESC, account LIMIT toInteger($limit)
