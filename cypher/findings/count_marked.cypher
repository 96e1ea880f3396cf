MATCH (node:{{label}})
USING INDEX node:{{label}}({{mark}})
WHERE node.{{mark}} < $marks AND {{holds}}
RETURN count(node) AS total
