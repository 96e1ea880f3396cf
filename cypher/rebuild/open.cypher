MATCH (logEnd:LogEnd {id: 0}), (head:Head {id: 0})
REMOVE logEnd.rebuilder, logEnd.rebuildPlace, logEnd.rebuildSeen, logEnd.kept, logEnd.clearedFor
SET logEnd.epoch = logEnd.epoch + 1
SET head += $head, head.size = coalesce(head.mirrored, logEnd.size), head.cacheEpoch = logEnd.epoch
// Only a store that has had format 1 has this property.
SET head.epoch = CASE WHEN $fence AND head.epoch IS NOT NULL THEN date('+999999-01-01') END
