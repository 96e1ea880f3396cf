CREATE TEXT INDEX implementation_words IF NOT EXISTS FOR (node:Implementation) ON (node.names)
