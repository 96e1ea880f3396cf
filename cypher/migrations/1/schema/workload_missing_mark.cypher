CREATE INDEX workload_missing_mark IF NOT EXISTS FOR (node:Workload) ON (node.missingMark)
