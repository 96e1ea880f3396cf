// Of several snapshots of the same bytes, the operator's, or else the first.
// plan: sorts the few snapshots that match
MATCH (node:Snapshot)
USING INDEX node:Snapshot(id)
WHERE node.id STARTS WITH $prefix AND node.at < at
WITH node ORDER BY node.sender IS NOT NULL, node.at
WITH node.digest AS digest, collect(node)[0] AS node
WITH node LIMIT $limit
