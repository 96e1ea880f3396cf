CREATE INDEX run_repeat_mark IF NOT EXISTS FOR (node:Run) ON (node.repeatMark)
