CREATE INDEX environment_missing_mark IF NOT EXISTS FOR (node:Environment) ON (node.missingMark)
