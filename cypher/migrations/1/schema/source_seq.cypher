CREATE INDEX source_seq IF NOT EXISTS FOR (node:Source) ON (node.seq)
