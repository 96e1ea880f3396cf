MATCH (group:ComparisonGroup)
USING INDEX group:ComparisonGroup(seq)
WHERE group.seq > $after AND group.at < $at
RETURN group.seq, group.id ORDER BY group.seq LIMIT $limit
