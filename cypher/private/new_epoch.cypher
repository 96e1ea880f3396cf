// Empties every process's caches.
MATCH (tip:Tip {id: 0}), (head:Head {id: 0})
SET tip.epoch = $epoch, head.epoch = $epoch
