// Counts the runs that {{path}} leads to from one node, as far as $most.
MATCH (node) WHERE elementId(node) = $node
MATCH {{path}}
WITH run LIMIT $most
RETURN count(run)
