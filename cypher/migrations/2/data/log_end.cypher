// The writers of format 1 lock the Tip. It is deleted, not renamed, so that one who waits for that lock fails too.
MATCH (tip:Tip {id: 0}), (head:Head {id: 0})
SET tip.locked = true
WITH tip, head
CREATE (logEnd:LogEnd) SET logEnd = tip { .id, .size, .frontier, .counts, .epoch, .backlog }
SET head.cacheEpoch = tip.epoch
REMOVE head.epoch
DELETE tip
