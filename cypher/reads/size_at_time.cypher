// The size of the log at a moment. Each write has a later time than the one before, shared by its segments.
MATCH (latest:LogSegment)
WHERE latest.micros <= $micros
WITH latest.micros AS micros ORDER BY micros DESC LIMIT 1
MATCH (segment:LogSegment {micros: micros})
WITH coalesce(max(segment.end), 0) AS size
// A write that has not returned yet is in the log, and not under the head.
MATCH (head:Head {id: 0})
RETURN CASE WHEN size < head.size THEN size ELSE head.size END
