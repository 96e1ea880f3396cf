CREATE TEXT INDEX project_words IF NOT EXISTS FOR (node:Project) ON (node.names)
