CREATE INDEX attestation_subject IF NOT EXISTS FOR (node:Attestation) ON (node.subject, node.at)
