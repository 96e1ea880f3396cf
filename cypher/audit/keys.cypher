MATCH (node:{{label}}) WHERE node.{{key}} > $after
RETURN node.{{key}} ORDER BY node.{{key}} LIMIT $limit
