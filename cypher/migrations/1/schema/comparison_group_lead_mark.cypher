CREATE INDEX comparison_group_lead_mark IF NOT EXISTS FOR (node:ComparisonGroup) ON (node.leadMark)
