// Names the first rule that rejects each message. A comparison with an unknown value is null, and so passes.
UNWIND $keys AS key
MATCH (message:Message {key: key}) USING INDEX SEEK message:Message(key)
WITH message, toLower(normalize(coalesce(message.text, CASE WHEN message.fetched_at IS NOT NULL THEN '' END))) AS words
WITH message, CASE
  WHEN message.published_at < $since THEN 'since'
  WHEN message.published_at > $until THEN 'until'
  WHEN size($languages) > 0 AND NOT message.language IN $languages THEN 'languages'
  WHEN size($keywords) > 0 AND none(keyword IN $keywords WHERE words CONTAINS toLower(normalize(keyword))) THEN 'keywords'
  /* the layer's own conditions */
END AS verdict
WHERE coalesce(verdict, '') <> coalesce(message.rejected, '')
RETURN collect([elementId(message), verdict]) AS changes
