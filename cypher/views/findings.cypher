MATCH (finding:Finding)
WHERE finding.id > $low AND finding.id < $high AND {{current}}
WITH finding ORDER BY finding.id LIMIT $limit
RETURN finding.id, finding.details
