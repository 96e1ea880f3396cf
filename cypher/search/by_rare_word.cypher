// plan: sorts the few nodes that hold a rare word
// Without a rare word, matches are likely to be many, and a walk through the names soon meets them.
WITH head([word IN $words WHERE COUNT {
  MATCH (node:{{label}}) USING TEXT INDEX node:{{label}}(names) WHERE node.names CONTAINS word RETURN 0 LIMIT 501
} <= 500]) AS rare
CALL (*) {
  UNWIND CASE WHEN rare IS NULL THEN [] ELSE [rare] END AS held
  MATCH (node:{{label}})
  USING TEXT INDEX node:{{label}}(names)
  WHERE node.names CONTAINS held AND left(node.names, size($start)) = $start AND {{conditions}}
  RETURN node ORDER BY node.names, node.at LIMIT $limit
  UNION ALL
  UNWIND CASE WHEN rare IS NULL THEN [0] ELSE [] END AS gate
  CALL (*) {
    {{walked}}
    RETURN node
  }
  RETURN node
}
