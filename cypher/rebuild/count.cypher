MATCH (node:{{label}})
RETURN count(node)
