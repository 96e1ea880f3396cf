CREATE INDEX snapshot_seq IF NOT EXISTS FOR (node:Snapshot) ON (node.seq)
