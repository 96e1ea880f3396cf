CREATE INDEX environment_seq IF NOT EXISTS FOR (node:Environment) ON (node.seq)
