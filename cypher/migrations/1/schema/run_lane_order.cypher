CREATE INDEX run_lane_order IF NOT EXISTS FOR (node:Run) ON (node.lane, node.order)
