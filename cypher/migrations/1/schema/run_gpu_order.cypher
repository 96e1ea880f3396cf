CREATE INDEX run_gpu_order IF NOT EXISTS FOR (node:Run) ON (node.gpu, node.order)
