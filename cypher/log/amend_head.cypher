// Changes what holds at every position, so it gives a new epoch too.
MATCH (logEnd:LogEnd {id: 0}), (head:Head {id: 0})
SET logEnd.epoch = logEnd.epoch + 1
SET head += $properties, head.cacheEpoch = logEnd.epoch
