// Changes what holds at every position, so it gives a new epoch too.
MATCH (tip:Tip {id: 0}), (head:Head {id: 0})
SET tip.epoch = $epoch
SET head += $properties, head.epoch = $epoch
