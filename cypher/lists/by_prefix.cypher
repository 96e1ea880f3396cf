MATCH (node:{{label}})
USING INDEX node:{{label}}({{key}})
WHERE node.{{key}} STARTS WITH $prefix AND node.{{since}} < at
WITH node LIMIT $limit
