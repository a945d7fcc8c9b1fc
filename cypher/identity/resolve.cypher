UNWIND $keys AS key
MATCH (alias:_<Label>Alias {key: key}) USING INDEX SEEK alias:_<Label>Alias(key)
RETURN collect([key, alias.target]) AS pairs
