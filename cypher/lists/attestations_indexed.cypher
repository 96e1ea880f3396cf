// The attestations that an index holds under the parent's digest, from position $start on.
MATCH (node:Attestation)
USING INDEX node:Attestation({{index}}, at)
WHERE {{conditions}} AND node.at >= $start AND node.at < at
