// Runs only after the facts below $size have committed. Locks before it reads, so it never lowers the head.
// A mirror's stays at the last checkpoint that it holds in full.
MATCH (head:Head {id: 0})
SET head.locked = true
REMOVE head.locked
WITH head WHERE head.size < $size
SET head.size = coalesce(head.mirrored, $size),
  head.cacheEpoch = CASE WHEN $epoch > head.cacheEpoch THEN $epoch ELSE head.cacheEpoch END
