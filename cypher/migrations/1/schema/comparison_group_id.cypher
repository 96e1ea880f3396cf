CREATE CONSTRAINT comparison_group_id IF NOT EXISTS FOR (node:ComparisonGroup) REQUIRE node.id IS UNIQUE
