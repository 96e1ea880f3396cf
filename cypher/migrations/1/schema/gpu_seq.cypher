CREATE INDEX gpu_seq IF NOT EXISTS FOR (node:Gpu) ON (node.seq)
