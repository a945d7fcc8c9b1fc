MATCH (node:Message) WHERE <Kept>
RETURN count(*) AS number
