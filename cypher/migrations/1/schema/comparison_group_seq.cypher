CREATE INDEX comparison_group_seq IF NOT EXISTS FOR (node:ComparisonGroup) ON (node.seq)
