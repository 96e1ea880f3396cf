// The attestations that speak against a run.
{{match}}
WHERE node.at < at AND node.kind IN $kinds AND coalesce(node.outcome, '') <> 'PASSED'
