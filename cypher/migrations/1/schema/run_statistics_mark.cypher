CREATE INDEX run_statistics_mark IF NOT EXISTS FOR (node:Run) ON (node.statisticsMark)
