CREATE INDEX attestation_key IF NOT EXISTS FOR (node:Attestation) ON (node.key, node.at)
