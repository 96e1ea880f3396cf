// Stops readers, who find no size, and writers, who find a rebuilder or no Tip.
// The Tip is deleted, not renamed, so that a writer who already waits for its lock fails too.
// plan: scans for the Tip
MATCH (head:Head {id: 0})
OPTIONAL MATCH (tip:Tip)
MERGE (logEnd:LogEnd {id: 0}) ON CREATE SET logEnd.size = $size, logEnd.epoch = coalesce(tip.epoch, head.cacheEpoch)
SET logEnd += {rebuilder: $rebuilder, rebuildPlace: $place, rebuildSeen: timestamp(), kept: $kept}
SET head += $head, head.format = $format, head.size = null
DELETE tip
