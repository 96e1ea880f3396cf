// The segments that hold the entries from $start up to $end. No segment holds more than 256.
MATCH (segment:LogSegment)
WHERE $start < segment.end < $end + 256 AND segment.start < $end
RETURN segment.start, segment.leaves
ORDER BY segment.end
