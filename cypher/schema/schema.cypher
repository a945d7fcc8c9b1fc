// Labels that start with "_" are layercrawl's bookkeeping.
CREATE CONSTRAINT layercrawl_account IF NOT EXISTS FOR (n:Account) REQUIRE n.key IS UNIQUE;
CREATE CONSTRAINT layercrawl_message IF NOT EXISTS FOR (n:Message) REQUIRE n.key IS UNIQUE;
CREATE CONSTRAINT layercrawl_actor IF NOT EXISTS FOR (n:Actor) REQUIRE n.key IS UNIQUE;
CREATE CONSTRAINT layercrawl_account_alias IF NOT EXISTS FOR (n:_AccountAlias) REQUIRE n.key IS UNIQUE;
CREATE CONSTRAINT layercrawl_message_alias IF NOT EXISTS FOR (n:_MessageAlias) REQUIRE n.key IS UNIQUE;
CREATE CONSTRAINT layercrawl_project IF NOT EXISTS FOR (n:_Project) REQUIRE n.key IS UNIQUE;
CREATE INDEX layercrawl_frontier IF NOT EXISTS FOR (n:Account) ON (n.layer, n.state);
CREATE INDEX layercrawl_untraced IF NOT EXISTS FOR (n:Message) ON (n.layer, n.state);
CALL db.awaitIndexes(600)
