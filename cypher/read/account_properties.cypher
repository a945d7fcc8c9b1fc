MATCH (account:Account)
WHERE ($rejected OR account.rejected IS NULL) AND ($layers IS NULL OR account.layer IN $layers)
UNWIND keys(account) AS name
RETURN name, collect(DISTINCT valueType(account[name])) AS types
