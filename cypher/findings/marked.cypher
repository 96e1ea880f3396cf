// A page of one label's findings, in the order of their marks.
MATCH (node:{{label}})
USING INDEX node:{{label}}({{mark}})
WHERE $after[{{number}}] < node.{{mark}} < $marks AND {{holds}}
WITH node ORDER BY node.{{mark}} LIMIT $limit
RETURN {{number}} AS section, node.{{mark}} AS mark, [{{details}}] AS details
