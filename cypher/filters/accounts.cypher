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
  WHEN CASE WHEN size($account_languages) > 0 AND account.state = 'fetched' THEN COLLECT {
    MATCH (node)-[:PRODUCTION]->(message:Message) WHERE message.fetched_at IS NOT NULL
    RETURN toFloat(count(CASE WHEN message.language IN $account_languages THEN 1 END)) / nullIf(count(message.language), 0)
  }[0] END < $language_share THEN 'account_languages'
  ELSE account._topology
END AS verdict
WHERE coalesce(verdict, '') <> coalesce(account.rejected, '')
RETURN collect([elementId(node), verdict, account._id]) AS changes
