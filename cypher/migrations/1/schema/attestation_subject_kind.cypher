CREATE INDEX attestation_subject_kind IF NOT EXISTS FOR (node:Attestation) ON (node.subject, node.kind, node.at)
