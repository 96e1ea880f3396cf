CREATE INDEX gpu_names IF NOT EXISTS FOR (node:Gpu) ON (node.names)
