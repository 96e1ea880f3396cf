// Repeating the index's first property in ORDER BY is what lets the index give the order.
MATCH (node:Run)
USING INDEX node:Run({{index}})
WHERE {{conditions}}
