MATCH (node:{{label}})
USING INDEX node:{{label}}(seq)
WHERE node.seq > $after AND node.at < at
WITH node ORDER BY node.seq LIMIT $limit
