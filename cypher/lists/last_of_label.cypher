// Its `seq` is how many there are.
MATCH (node:{{label}})
USING INDEX node:{{label}}(seq)
WHERE node.seq > 0 AND node.at < at
WITH node ORDER BY node.seq DESC LIMIT 1
