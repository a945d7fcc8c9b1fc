// Names the first rule that rejects each account. A comparison with an unknown value is null, and so passes.
<Accounts>
WITH node, account, CASE
  WHEN account.include = false THEN 'include'
  WHEN account.seed THEN null
  WHEN account._denied THEN 'deny'
  WHEN $has_allow_list AND account._allowed IS NULL
    AND NOT ($has_name_spaces AND account.stable_id IS NULL AND account.hop IS NULL) THEN 'allow'
  WHEN account.followers < $min_followers THEN 'min_followers'
  WHEN account.followers > $max_followers THEN 'max_followers'
  /* the layer's own conditions */
  WHEN CASE WHEN size($account_languages + $languages) > 0 AND account.state = 'fetched' THEN COLLECT {
    MATCH (node)-[:PRODUCTION]->(message:Message) WHERE message.fetched_at IS NOT NULL
    WITH message.language IN CASE $account_languages WHEN [] THEN $languages ELSE $account_languages END AS fits
    RETURN avg(toInteger(fits)) // null, and so left out, where the language is unknown
  }[0] END + 1e-9 < $language_share THEN CASE $account_languages WHEN [] THEN 'languages' ELSE 'account_languages' END
  ELSE account._topology
END AS verdict
WHERE coalesce(verdict, '') <> coalesce(account.rejected, '')
RETURN collect([elementId(node), verdict, account._id]) AS changes
