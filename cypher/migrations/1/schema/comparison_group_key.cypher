CREATE INDEX comparison_group_key IF NOT EXISTS FOR (node:ComparisonGroup) ON (node.key)
