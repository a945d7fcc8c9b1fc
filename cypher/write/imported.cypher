// An import holds only some of an account's posts, so it never replaces how a crawl's reading of it ended.
UNWIND $rows AS row
MATCH (account:Account) WHERE id(account) = row[0] AND account.state = 'discovered'
SET account += row[1], account.state = 'fetched', account.fetched_at = datetime(row[2].fetched_at)
