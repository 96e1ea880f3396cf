UNWIND $rows AS properties
CREATE (node:{{label}})
SET node = properties
RETURN collect(elementId(node))
