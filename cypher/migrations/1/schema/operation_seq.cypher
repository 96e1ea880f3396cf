CREATE INDEX operation_seq IF NOT EXISTS FOR (node:Operation) ON (node.seq)
