// What the write path must know of the nodes with these keys. An unknown key yields no row.
UNWIND $keys AS key
MATCH (node:{{label}} { {{key}}: key})
RETURN collect([key, elementId(node), node { {{properties}} }])
