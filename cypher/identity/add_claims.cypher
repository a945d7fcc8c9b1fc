// Claims wait in the graph for the end of the round, so that a crash cannot lose them.
UNWIND $rows AS row
CREATE (claim:_Claim) SET claim = row
