// plan: sorts the nodes that share a name
// With an empty $start this reads the label's index of names in order, until the page is full.
MATCH (node:{{label}})
USING RANGE INDEX SEEK node:{{label}}(names)
WHERE node.names STARTS WITH $start AND {{conditions}}
WITH node ORDER BY node.names, node.at LIMIT $limit
