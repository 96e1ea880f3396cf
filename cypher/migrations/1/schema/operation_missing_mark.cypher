CREATE INDEX operation_missing_mark IF NOT EXISTS FOR (node:Operation) ON (node.missingMark)
