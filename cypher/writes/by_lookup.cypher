// Oldest first, so that the latest with each value comes last.
// plan: sorts the nodes that repeat one another
UNWIND $lookups AS lookup
MATCH (node:{{label}} {lookup: lookup})
RETURN lookup, node.{{key}}
ORDER BY node.at
