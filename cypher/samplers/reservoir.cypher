// Neighbour reservoir sampling (Lu and Bressan 2012): one account drawn from those next to the sample, and the ties
// among it and the members, by which the driver checks that a swap leaves the sample connected.
// :params {layers: ['telegram'], kinds: null, direction: 'both', layer_weights: {}, coefficients: [11, 22, 33, 44], members: ['telegram:durov']}
MATCH (member:Account) USING INDEX SEEK member:Account(key) WHERE member.key IN $members
WITH collect(member) AS members
CALL (members) {
  UNWIND members AS member
  MATCH (member)-[tie:RECEPTION|TIE]-(other:!Message)
  WHERE other <> member AND other.layer IN $layers AND coalesce(other.rejected, tie.rejected) IS NULL
    AND NOT other.state IN ['missing', 'private', 'failed']
    AND ($direction = 'both' OR ($direction = 'out') = (startNode(tie) = member)) AND ($kinds IS NULL OR tie.kind IN $kinds)
  WITH other, collect(DISTINCT member.key) AS tied, other.key IN $members AS is_member
  ORDER BY -log((reduce(h = 0, c IN $coefficients | (h * other.draw + c) % 2147483647) + 0.5) / 2147483647) / coalesce($layer_weights[other.layer], 1), other.key
  RETURN collect(CASE WHEN is_member THEN [other.key, tied] END) AS inside,
         collect(CASE WHEN NOT is_member THEN [other.key, tied, other.state] END)[0] AS drawn
}
RETURN inside, drawn
