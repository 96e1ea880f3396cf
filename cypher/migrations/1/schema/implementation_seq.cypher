CREATE INDEX implementation_seq IF NOT EXISTS FOR (node:Implementation) ON (node.seq)
