MATCH (node:Attestation)
USING INDEX node:Attestation(key, at)
WHERE node.key = $key AND node.at >= $since AND node.outcome = 'PASSED'
RETURN collect(DISTINCT node.run)
