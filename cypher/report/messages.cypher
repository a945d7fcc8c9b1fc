MATCH (node:Message) WHERE node.fetched_at IS NOT NULL AND <Kept>
RETURN count(*) AS number
