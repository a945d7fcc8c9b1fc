MERGE (project:_Project {key: 'layercrawl'})
  ON CREATE SET project += $marker
RETURN properties(project) AS marker
