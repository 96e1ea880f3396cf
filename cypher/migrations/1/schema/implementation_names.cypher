CREATE INDEX implementation_names IF NOT EXISTS FOR (node:Implementation) ON (node.names)
