CREATE INDEX run_evidenced_order IF NOT EXISTS FOR (node:Run) ON (node.evidenced, node.order)
