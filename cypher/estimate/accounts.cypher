// Each visited account with its degree in the walked network, and what would make that degree untrue.
UNWIND $keys AS key
MATCH (at:Account {key: key}) USING INDEX SEEK at:Account(key)
CALL (at) {
  MATCH (at)-[tie:RECEPTION|TIE]-(other:!Message)
  WHERE other <> at AND other.layer IN $layers AND coalesce(other.rejected, tie.rejected) IS NULL
    AND NOT other.state IN ['missing', 'private', 'failed'] AND ($kinds IS NULL OR tie.kind IN $kinds)
  WITH other, count(CASE WHEN startNode(tie) = at THEN 1 END) > 0 AS leaves,
       count(CASE WHEN endNode(tie) = at THEN 1 END) > 0 AS arrives, count(CASE WHEN tie:TIE THEN 1 END) > 0 AS is_derived
  WITH *, other.state = 'fetched' AND NOT other.truncated AND leaves <> arrives AS is_one_way,
       CASE $direction WHEN 'out' THEN leaves WHEN 'in' THEN arrives ELSE true END AS is_walked
  RETURN count(CASE WHEN is_walked THEN 1 END) AS degree, count(CASE WHEN is_one_way THEN 1 END) AS one_way,
         count(CASE WHEN is_one_way AND is_derived THEN 1 END) AS one_way_derived,
         count(CASE WHEN arrives AND NOT is_derived AND other.state <> 'fetched' THEN 1 END) AS unread_sources,
         count(CASE WHEN leaves AND other.state <> 'fetched' THEN 1 END) AS unread_targets,
         collect(CASE WHEN is_walked AND $reported IS NOT NULL
                      THEN [other.key, other.state = 'fetched', toIntegerOrNull(other[$reported])] END) AS neighbours
}
RETURN collect({key: key, degree: degree, one_way: one_way, one_way_derived: one_way_derived, unread_sources: unread_sources,
                unread_targets: unread_targets, neighbours: neighbours, truncated: at.truncated,
                is_kept: at.rejected IS NULL, value: at[$property], reported: toIntegerOrNull(at[coalesce($reported, '')])}) AS rows
