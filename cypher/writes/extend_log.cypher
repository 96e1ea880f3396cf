// A rebuild in place replays the entries below `kept`, whose segments it has left as they are.
MATCH (logEnd:LogEnd {id: 0})
SET logEnd += $end
FOREACH (properties IN [each IN $segments WHERE each.end > coalesce(logEnd.kept, 0)] |
  CREATE (segment:LogSegment) SET segment = properties)
