UNWIND $keys AS key
MATCH (alias:_<Label>Alias {key: key})
RETURN collect([key, alias.target]) AS pairs
