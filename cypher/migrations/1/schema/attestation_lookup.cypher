CREATE INDEX attestation_lookup IF NOT EXISTS FOR (node:Attestation) ON (node.lookup)
