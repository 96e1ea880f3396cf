{{runs}}
MATCH (node)-[:OF]->(made)
WITH coalesce(CASE WHEN made.heldAt < at THEN {{projects}} END, '') AS value, count(*) AS runs
