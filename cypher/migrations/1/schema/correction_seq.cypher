CREATE INDEX correction_seq IF NOT EXISTS FOR (node:Correction) ON (node.seq)
