MATCH (tip:Tip {id: 0})
SET tip += $tip
FOREACH (properties IN $segments | CREATE (segment:LogSegment) SET segment = properties)
