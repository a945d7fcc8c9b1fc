MATCH (claim:_Claim)
WITH claim, properties(claim) AS row ORDER BY row.key, row.page
DELETE claim
RETURN collect(row) AS rows
