CREATE INDEX workload_seq IF NOT EXISTS FOR (node:Workload) ON (node.seq)
