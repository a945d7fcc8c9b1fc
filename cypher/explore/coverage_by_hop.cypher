// How much of what each hop found has been read?
// Accounts count under the hop that found them, seeds under 0. A rejected account counts only as rejected.
MATCH (account:Account)
WHERE account.layer = coalesce($layer, account.layer)
WITH account, CASE WHEN account.rejected IS NULL THEN account.state ELSE 'rejected' END AS state
RETURN account.layer AS layer, account.discovered_hop AS found_in_hop, count(*) AS found,
       count(CASE WHEN state = 'fetched' THEN 1 END) AS fetched,
       count(CASE WHEN state = 'fetched' AND account.truncated THEN 1 END) AS of_them_truncated,
       count(CASE WHEN state IN ['missing', 'private', 'failed'] THEN 1 END) AS unavailable,
       count(CASE WHEN state = 'rejected' THEN 1 END) AS rejected,
       count(CASE WHEN state IN ['discovered', 'selected'] THEN 1 END) AS not_tried
ORDER BY layer, found_in_hop
