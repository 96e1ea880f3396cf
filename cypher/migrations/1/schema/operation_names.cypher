CREATE INDEX operation_names IF NOT EXISTS FOR (node:Operation) ON (node.names)
