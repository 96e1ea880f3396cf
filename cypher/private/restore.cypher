// What the log says was erased stays erased, however old the rows are.
UNWIND $rows AS row
MATCH (node:{{label}} { {{key}}: row[0]})
WHERE node.erasedAt IS NULL
SET node += row[1]
