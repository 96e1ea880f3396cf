CREATE CONSTRAINT log_segment_end IF NOT EXISTS FOR (node:LogSegment) REQUIRE node.end IS UNIQUE
