// The graph is empty, so the next write is that of the first entry.
MATCH (logEnd:LogEnd {id: 0})
SET logEnd = logEnd { .id, .epoch, .rebuilder, .rebuildPlace, .rebuildSeen, .kept, size: 0, clearedFor: $format }
