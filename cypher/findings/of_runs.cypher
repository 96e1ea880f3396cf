// The marked nodes of one label that these runs lead to.
UNWIND $runs AS digest
MATCH (run:Run {digest: digest})
{{reach}}
WITH DISTINCT digest, node
WHERE node.{{mark}} < $marks AND {{holds}}
RETURN digest, {{number}} AS section, node.{{mark}} AS mark, [{{details}}] AS details
