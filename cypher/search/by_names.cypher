// plan: sorts the nodes that share a name
// With an empty $start this reads the label's index of names in order, until the page is full.
MATCH (node:{{label}})
USING INDEX SEEK node:{{label}}(names)
WHERE node.names STARTS WITH $start AND node.{{since}} < at
  AND all(word IN $words WHERE node.names CONTAINS word) AND ($words = [] OR NOT node.names STARTS WITH $phrase)
WITH node ORDER BY node.names, node.at LIMIT $limit
