// The segments that hold the entries with these indexes.
UNWIND $indexes AS wanted
CALL (wanted) {
  MATCH (segment:LogSegment) WHERE segment.end > wanted
  RETURN segment ORDER BY segment.end LIMIT 1
}
WITH DISTINCT segment
RETURN segment.start, segment.leaves
