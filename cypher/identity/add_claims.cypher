// Claims wait in the graph for the end of the round, so that a crash cannot lose them.
// Lists and imports name the same accounts again and again, and a claim that would change nothing is dropped.
UNWIND $rows AS row
WITH row WHERE NOT CASE WHEN row.key = row.id_key AND coalesce(row.main, row.key) = row.key THEN EXISTS {
  MATCH (known:Account {key: row.key}) USING INDEX SEEK known:Account(key)
  WHERE known.stable_id = row.stable_id AND all(alias IN row.aliases WHERE alias IN known.aliases)
} ELSE false END
CREATE (claim:_Claim) SET claim = row
