CREATE TEXT INDEX operation_words IF NOT EXISTS FOR (node:Operation) ON (node.names)
