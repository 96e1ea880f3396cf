// The runs at a stretch of log positions that {{path}} leads to from one node.
MATCH (node:{{label}} {digest: $digest})
MATCH (run:Run)
USING INDEX run:Run(at)
WHERE run.at >= $start AND run.at < $end AND EXISTS { MATCH {{path}} }
RETURN collect(run.digest)
