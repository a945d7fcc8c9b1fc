// How did the crawl reach this account?
// Follows each account's `parent` back to a seed. For one that was never selected, it starts at its earliest referrer.
MATCH (account:Account {key: $account})
WITH [account] + COLLECT {
  MATCH (referrer:Account)-[tie:RECEPTION|TIE]-(account)
  WHERE account.sampler IS NULL AND account.seed IS NULL AND referrer.state = 'fetched' AND tie.rejected IS NULL
  RETURN referrer ORDER BY referrer.hop, referrer.key LIMIT 1
} AS start
WITH reduce(chain = start, _ IN range(1, COUNT { (:Account) }) |
  CASE WHEN last(chain).parent IS NULL THEN chain ELSE chain + COLLECT {
    // The parent may since have been merged into an account of another name.
    OPTIONAL MATCH (alias:_AccountAlias {key: last(chain).parent})
    MATCH (parent:Account {key: coalesce(alias.target, last(chain).parent)})
    RETURN CASE WHEN parent IN chain THEN {} ELSE parent END
  } END) AS chain
WITH [each IN reverse(chain) WHERE each.key IS NOT NULL] AS chain
UNWIND range(0, size(chain) - 1) AS step
MATCH (account:Account {key: chain[step].key})
RETURN step, account.key AS account, account.hop AS hop, account.sampler AS sampler, account.state AS state, COLLECT {
  MATCH (account)-[tie:RECEPTION|TIE]-(before:Account) WHERE step > 0 AND before.key = chain[step - 1].key
  RETURN DISTINCT tie.kind AS kind ORDER BY kind
} AS tied_by
ORDER BY step
