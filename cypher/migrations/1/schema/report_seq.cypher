CREATE INDEX report_seq IF NOT EXISTS FOR (node:Report) ON (node.seq)
