CREATE INDEX project_names IF NOT EXISTS FOR (node:Project) ON (node.names)
