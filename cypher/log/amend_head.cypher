// Changes what holds at every position, so it gives a new epoch too.
MATCH (tip:Tip {id: 0}), (head:Head {id: 0})
SET tip.epoch = tip.epoch + 1
SET head += $properties, head.epoch = tip.epoch
