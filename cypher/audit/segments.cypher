MATCH (segment:LogSegment) WHERE $after < segment.end <= $size
RETURN properties(segment) ORDER BY segment.end LIMIT $limit
