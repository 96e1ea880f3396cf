{{runs}}
MATCH (node)-[:OF]->(made)
WITH coalesce(CASE WHEN made.heldAt < at THEN made.project END, '') AS value, count(*) AS runs
