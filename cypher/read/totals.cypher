// Each of these comes from Neo4j's own counters, whatever the graph's size.
CALL () { MATCH (node:Account) RETURN count(node) AS accounts }
CALL () { MATCH (node:Message) RETURN count(node) AS messages }
CALL () { MATCH ()-[edge:RECEPTION]->() RETURN count(edge) AS receptions }
CALL () { MATCH ()-[edge:CURATION]->() RETURN count(edge) AS curations }
RETURN accounts, messages, receptions + curations AS edges
