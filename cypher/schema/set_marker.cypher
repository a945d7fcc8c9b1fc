MATCH (project:_Project) SET project += $changes
