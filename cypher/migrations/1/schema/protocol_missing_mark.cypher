CREATE INDEX protocol_missing_mark IF NOT EXISTS FOR (node:Protocol) ON (node.missingMark)
