MATCH (node:{{label}}) WHERE node.{{key}} > $after
WITH node.{{key}} AS key ORDER BY key LIMIT $limit
RETURN collect(key)
