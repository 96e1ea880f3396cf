// What the log says was erased stays erased.
// plan: scans for the first rows that are left
MATCH (row:Private{{label}})
WITH row LIMIT $limit
OPTIONAL MATCH (node:{{label}} { {{key}}: row.key})
WHERE node.erasedAt IS NULL
SET node += row { {{properties}} }
DELETE row
RETURN count(*)
