CREATE INDEX protocol_seq IF NOT EXISTS FOR (node:Protocol) ON (node.seq)
