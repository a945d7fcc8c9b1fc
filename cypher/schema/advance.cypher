// Runs first in each write. Setting a property takes the lock, so the position read is the committed one.
MATCH (project:_Project {project: $project})
SET project.key = project.key
WITH project, project.applied AS found
SET project.applied = CASE found WHEN $expected THEN $position ELSE found END
RETURN found
