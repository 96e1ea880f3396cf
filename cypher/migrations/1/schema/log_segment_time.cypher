CREATE INDEX log_segment_time IF NOT EXISTS FOR (node:LogSegment) ON (node.micros)
