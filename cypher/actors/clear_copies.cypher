MATCH (later:Message)-[edge:CURATION {kind: 'copy', inferred: true}]->()
DELETE edge
RETURN collect(DISTINCT later.key) AS keys
