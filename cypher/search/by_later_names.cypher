// plan: sorts the later wordings that hold a word
MATCH (node:Wording)
USING TEXT INDEX node:Wording(names)
WHERE node.names CONTAINS $held AND left(node.names, size($starts[node.label])) = $starts[node.label] AND {{conditions}}
WITH node ORDER BY NOT node.names STARTS WITH $phrase + ' ', $places[node.label], node.names, node.at LIMIT $limit
