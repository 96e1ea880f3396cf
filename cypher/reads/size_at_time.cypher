// The size of the log at a moment: up to the first later entry after the one whose time is nearest before it.
// Times need not rise, since a clock can be wrong for a while. Such entries count from where they stand in the log.
MATCH (nearest:LogSegment)
WHERE nearest.micros <= $micros
WITH nearest.micros AS micros ORDER BY micros DESC LIMIT 1
MATCH (nearest:LogSegment {micros: micros})
WITH max(nearest.end) AS reached
MATCH (head:Head {id: 0})
WITH reached, head.size AS size, COLLECT {
  MATCH (later:LogSegment) USING INDEX later:LogSegment(end)
  WHERE later.end > reached AND later.micros > $micros
  RETURN later.start ORDER BY later.end LIMIT 1
}[0] AS stop
// A write that has not returned yet is in the log, and not under the head.
RETURN CASE WHEN reached IS NULL THEN 0 WHEN stop < size THEN stop ELSE coalesce(size, 0) END
