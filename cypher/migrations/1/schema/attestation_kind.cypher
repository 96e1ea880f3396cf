CREATE INDEX attestation_kind IF NOT EXISTS FOR (node:Attestation) ON (node.kind)
