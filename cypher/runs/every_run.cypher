// The narrowest index that holds them all, so the quickest to count.
MATCH (node:Run)
USING INDEX node:Run(at)
WHERE node.at < at
