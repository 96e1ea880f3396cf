CREATE INDEX project_seq IF NOT EXISTS FOR (node:Project) ON (node.seq)
