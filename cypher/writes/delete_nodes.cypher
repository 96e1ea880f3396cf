// Only derived data and erased text are ever deleted.
UNWIND $nodes AS id
MATCH (node) WHERE elementId(node) = id
DELETE node
