CREATE INDEX run_verified_order IF NOT EXISTS FOR (node:Run) ON (node.verified, node.order)
