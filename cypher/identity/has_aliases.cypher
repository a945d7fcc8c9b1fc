UNWIND $layers AS layer
WITH layer WHERE EXISTS { MATCH (alias:_<Label>Alias) USING INDEX SEEK alias:_<Label>Alias(key) WHERE alias.key STARTS WITH layer + ':' }
RETURN collect(layer) AS keys
