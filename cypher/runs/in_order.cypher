MATCH (node:Run)
USING INDEX node:Run({{index}})
WHERE {{conditions}}
