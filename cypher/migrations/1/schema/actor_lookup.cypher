CREATE INDEX actor_lookup IF NOT EXISTS FOR (node:Actor) ON (node.lookup)
