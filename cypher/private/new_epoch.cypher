// Empties every process's caches.
MATCH (logEnd:LogEnd {id: 0}), (head:Head {id: 0})
SET logEnd.epoch = logEnd.epoch + 1
SET head.cacheEpoch = logEnd.epoch
