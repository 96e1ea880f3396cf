// Writes first and reads after, so that what is read is read under the lock.
MATCH (tip:Tip {id: 0})
SET tip.locked = true
REMOVE tip.locked
WITH tip
RETURN tip.size, tip.frontier, tip.micros, tip.counts, tip.epoch, tip.backlog
