CREATE INDEX attestation_seq IF NOT EXISTS FOR (node:Attestation) ON (node.seq)
