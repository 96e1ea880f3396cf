CREATE INDEX run_order IF NOT EXISTS FOR (node:Run) ON (node.order)
