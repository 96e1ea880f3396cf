// One page of what the nodes of a label hold outside the log.
MATCH (node:{{label}})
USING INDEX node:{{label}}({{key}})
WHERE node.{{key}} > $after
RETURN node.{{key}}, node { {{properties}} }
ORDER BY node.{{key}} LIMIT $limit
