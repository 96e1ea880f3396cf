// The size of the log at a moment. Each write has a later time than the one before, shared by its segments.
MATCH (latest:LogSegment)
WHERE latest.micros <= $micros
WITH latest.micros AS micros ORDER BY micros DESC LIMIT 1
MATCH (segment:LogSegment {micros: micros})
RETURN coalesce(max(segment.end), 0)
