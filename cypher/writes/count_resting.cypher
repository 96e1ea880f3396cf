// How many runs {{path}} leads to from each of these nodes, as far as $most.
UNWIND $nodes AS id
MATCH (node) WHERE elementId(node) = id
RETURN collect(COUNT { MATCH {{path}} RETURN 0 LIMIT $most })
