CREATE INDEX report_lookup IF NOT EXISTS FOR (node:Report) ON (node.lookup)
