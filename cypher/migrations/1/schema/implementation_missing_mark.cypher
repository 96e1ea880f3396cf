CREATE INDEX implementation_missing_mark IF NOT EXISTS FOR (node:Implementation) ON (node.missingMark)
