CREATE INDEX run_names IF NOT EXISTS FOR (node:Run) ON (node.names)
