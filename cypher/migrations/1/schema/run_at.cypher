CREATE INDEX run_at IF NOT EXISTS FOR (node:Run) ON (node.at)
