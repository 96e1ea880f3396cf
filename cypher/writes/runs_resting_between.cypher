// The runs at a stretch of log positions that {{path}} leads to from one node.
MATCH (node) WHERE elementId(node) = $nodes[0]
MATCH (run:Run)
USING INDEX run:Run(at)
WHERE run.at >= $between[0] AND run.at < $between[1] AND EXISTS { MATCH {{path}} }
RETURN collect(run.digest)
