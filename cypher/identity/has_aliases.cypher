UNWIND $layers AS layer
WITH layer WHERE EXISTS { MATCH (alias:_<Label>Alias) WHERE alias.key STARTS WITH layer + ':' }
RETURN collect(layer) AS keys
