UNWIND $keys AS key
MATCH (node:{{label}} { {{key}}: key})
WHERE node.at < at
