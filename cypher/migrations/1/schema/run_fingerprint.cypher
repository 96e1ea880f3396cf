CREATE INDEX run_fingerprint IF NOT EXISTS FOR (node:Run) ON (node.fingerprint)
