// Of accounts that were queued or that a researcher's query returned, those that can be fetched now.
// :params {layers: ['telegram'], coefficients: [11, 22, 33, 44], picks: [['telegram:durov', null]], in_order: true}
UNWIND range(0, size($picks) - 1) AS place
OPTIONAL MATCH (alias:_AccountAlias {key: $picks[place][0]}) USING INDEX SEEK alias:_AccountAlias(key)
MATCH (candidate:Account {key: coalesce(alias.target, $picks[place][0])}) USING INDEX SEEK candidate:Account(key)
WHERE candidate.state = 'discovered' AND candidate.layer IN $layers AND candidate.rejected IS NULL
WITH candidate, min([CASE WHEN $in_order THEN place ELSE 0 END, $picks[place][1]]) AS first
ORDER BY first[0], reduce(h = 0, c IN $coefficients | (h * candidate.draw + c) % 2147483647), candidate.key
RETURN collect([candidate.key, first[1]]) AS picks
