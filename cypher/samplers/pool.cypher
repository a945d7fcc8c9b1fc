// Where a walker may start or jump to: the seeds, all known accounts, or on a layer with no seeds, its entries from others.
// Each of `draws`, from 0 to 1, picks one. With no draws it returns the whole pool.
// :params {layers: ['telegram'], from_layers: null, pool: 'seeds', draws: [0.5]}
MATCH (account:Account) USING INDEX SEEK account:Account(layer, state)
WHERE account.layer IN $layers AND account.state IN ['discovered', 'selected', 'fetched'] AND account.rejected IS NULL
  AND CASE $pool WHEN 'seeds' THEN account.seed WHEN 'known' THEN true ELSE EXISTS {
    MATCH (account)-[tie:RECEPTION|TIE]-(other:!Message)
    WHERE other.state = 'fetched' AND NOT other.layer IN $layers AND coalesce(other.rejected, tie.rejected) IS NULL
      AND ($from_layers IS NULL OR other.layer IN $from_layers)
  } END
WITH account.key AS key ORDER BY key
WITH collect(key) AS pool
RETURN CASE WHEN $draws IS NULL OR pool = [] THEN pool ELSE [u IN $draws | pool[toInteger(u * size(pool))]] END AS keys
