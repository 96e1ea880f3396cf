CREATE INDEX run_family_order IF NOT EXISTS FOR (node:Run) ON (node.family, node.order)
