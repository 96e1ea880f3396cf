// The runs that {{path}} leads to from these nodes.
UNWIND $nodes AS id
MATCH (node) WHERE elementId(node) = id
MATCH {{path}}
RETURN collect(DISTINCT run.digest)
