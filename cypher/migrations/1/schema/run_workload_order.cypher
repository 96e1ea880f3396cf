CREATE INDEX run_workload_order IF NOT EXISTS FOR (node:Run) ON (node.workloadAt, node.order)
