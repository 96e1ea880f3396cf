// Empties every process's caches.
MATCH (tip:Tip {id: 0}), (head:Head {id: 0})
SET tip.epoch = tip.epoch + 1
SET head.epoch = tip.epoch
