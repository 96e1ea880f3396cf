// Only derived nodes are ever deleted.
UNWIND $nodes AS id
MATCH (node) WHERE elementId(node) = id
DETACH DELETE node
