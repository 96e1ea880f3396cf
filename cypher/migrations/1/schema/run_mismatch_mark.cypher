CREATE INDEX run_mismatch_mark IF NOT EXISTS FOR (node:Run) ON (node.mismatchMark)
