// The identity of every fact by which these nodes arrived.
UNWIND $nodes AS id
MATCH (node)-[origin:READ_FROM]->() WHERE elementId(node) = id
RETURN collect(origin.fact)
